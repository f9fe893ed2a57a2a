#include "scheduler/reservations/probe.h"

#include <algorithm>

#include "scheduler/plugins/victims.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {

api::Placement PlacementOf(const Hold& hold) {
  api::Placement placement = hold.spec().placement;
  const std::string& key =
      hold.spec().pack_by.empty() ? hold.spec().spread_by : hold.spec().pack_by;
  if (key.empty()) return placement;
  std::optional<api::NodeSelector>& required = placement.node_affinity.required;
  if (!required) required.emplace(1);
  for (api::NodeSelectorTerm& term : *required) {
    term.labels.push_back({key, api::Requirement::Operator::kExists});
  }
  return placement;
}

bool IsBeingClearedForAnother(const Cluster& cluster, const std::string& node, const Hold& hold) {
  return std::ranges::any_of(cluster.nominations.On(node), [&](const Nomination* it) {
    return it->pod->spec.priority >= hold.terms.priority;
  });
}

api::Placement AwaitingNodes(api::Placement placement) {
  for (const char* taint :
       {"node.kubernetes.io/not-ready", "node.cloudprovider.kubernetes.io/uninitialized",
        "karpenter.sh/unregistered"}) {
    placement.tolerations.push_back({taint});
  }
  if (!placement.node_name.empty()) {
    placement.tolerations.push_back({api::kCordonTaint});
  }
  return placement;
}

Probe::Probe(Cluster& cluster, const Profile& profile, const api::Resources& size,
             api::Placement placement, int64_t priority)
    : cluster_(cluster),
      profile_(profile),
      pod_{.spec = PodOfSize(size)},
      amounts_(cluster.ledger.Measure(pod_.spec)) {
  pod_.meta.annotations.emplace(api::kClaimPolicyKey, "Never");
  pod_.spec.scheduler_name = profile.name;
  pod_.spec.priority = priority;
  pod_.spec.placement = std::move(placement);
}

Probe::Survey Probe::Look(std::optional<NodeIndex> only) {
  if (cluster_.nodes().count() == 0) return {.rejections = "there are no nodes"};
  Cycle cycle(cluster_, profile_, pod_, amounts_);
  if (const std::optional<Refusal> refusal = cycle.PreFilter()) {
    return {.rejections = refusal->rejections};
  }
  FeasibleNodes feasible_nodes =
      only ? FeasibleNodes(cluster_.nodes(), *only) : FeasibleNodes(cluster_.nodes());
  cycle.Filter(feasible_nodes);
  Survey survey{feasible_nodes.Survivors(), feasible_nodes.CurableByEviction()};
  if (survey.open.empty()) {
    survey.rejections = NoNodesAvailable(cluster_.nodes().count(), feasible_nodes.reasons());
  }
  return survey;
}

NodeIndex Probe::Best(Nodes nodes, std::minstd_rand& random) {
  return Cycle(cluster_, profile_, pod_, amounts_).Best(nodes, random);
}

std::optional<Preempt> Probe::FindVictims(const Hold& hold, Time now, std::minstd_rand& random) {
  Cycle cycle(cluster_, profile_, pod_, amounts_, {.started = now});
  cycle.state.Get<VictimRules>().spared.emplace_back([&](const api::Pod& pod) {
    return hold.IsOwner(ControllerChain(pod.meta, cluster_.catalog));
  });
  std::optional<Preempt>& preemption = cycle.state.Get<Preemption>().decision;
  if (cycle.Run(random) || !preemption) return std::nullopt;
  api::Pod named = pod_;
  named.meta = {.ns = hold.meta().ns, .name = hold.meta().name, .uid = hold.meta().uid};
  preemption->pod = std::make_shared<const api::Pod>(std::move(named));
  preemption->on_behalf_of = api::Reservation::kKind.name;
  return std::move(preemption);
}

}  // namespace berth::scheduler
