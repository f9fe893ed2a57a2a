#include "scheduler/reservations/probe.h"

#include <algorithm>
#include <ranges>

#include "api/autoscaling.h"
#include "api/offloading.h"
#include "scheduler/plugins/victims.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

// Keeps a pod to some of its own nodes. Adding to its affinity would change its spread too.
class Narrowing : public Plugin {
 public:
  explicit Narrowing(api::Placement placement) : placement_(std::move(placement)) {}

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    const std::string& pin = placement_.node_name;
    feasible_nodes.RejectOneByOne(
        "node(s) didn't match the Reservation's placement", Cure::kNone, [&](NodeIndex row) {
          const api::ObjectMeta& node = cycle.nodes().At(row)->meta;
          return (!pin.empty() && pin != node.name) ||
                 (!placement_.Selects(node) && cycle.placement().Selects(node));
        });
  }

 private:
  api::Placement placement_;
};

bool IsInABookedWindow(const Cluster& cluster, const api::Pod& pod, Time now) {
  const Transient* it = CalendarOf(cluster).Find(*cluster.ledger.FindPod(pod.meta.uid));
  return it != nullptr && it->IsBookedAt(now);
}

}  // namespace

const Profile& BuiltInProfileOf(const Cluster& cluster) {
  return *cluster.State<ReservationState>().profiles.at(std::string(kBuiltInProfile));
}

const Profile& ProfileFor(const Hold& hold, const Profile& built_in) {
  const Likeness* like = hold.likeness();
  return like != nullptr && like->profile ? *like->profile : built_in;
}

api::Placement PlacementOf(const Hold& hold) {
  api::Placement placement = hold.spec().placement;
  const std::string& key =
      hold.spec().pack_by.empty() ? hold.spec().spread_by : hold.spec().pack_by;
  if (!key.empty()) placement.Require(api::Requirement{key, api::Requirement::Operator::kExists});
  placement.may_offload = hold.terms.may_offload;
  if (placement.may_offload) placement.tolerations.push_back({std::string(api::kVirtualNodeTaint)});
  return placement;
}

void KeepOffVirtualNodes(api::Placement& placement) {
  placement.may_offload = false;
  placement.Require(api::Requirement{std::string(api::kNodeTypeLabel),
                                     api::Requirement::Operator::kNotIn,
                                     {std::string(api::kVirtualNodeType)}});
}

bool IsBeingClearedForAnother(const Cluster& cluster, const std::string& node, const Hold& hold) {
  return std::ranges::any_of(cluster.nominations.On(node), [&](const Nomination* it) {
    return it->pod->spec->priority >= hold.terms.priority && !hold.terms.is_booked;
  });
}

bool IsStartupTaint(const Cluster& cluster, const api::Taint& taint) {
  return api::IsStartupTaint(taint.key, cluster.State<ReservationState>().startup_taints);
}

api::Placement AwaitingNodes(const Cluster& cluster, api::Placement placement) {
  for (const api::Taint& taint : cluster.nodes().Taints().values | std::views::join) {
    if (IsStartupTaint(cluster, taint) && !placement.Tolerates(taint))
      placement.tolerations.push_back({taint.key});
  }
  if (!placement.node_name.empty()) {
    placement.tolerations.push_back({api::kCordonTaint});
  }
  return placement;
}

Probe::Probe(Cluster& cluster, const Profile& profile, const api::Resources& size,
             api::Placement placement, int64_t priority, const api::Pod* like)
    : cluster_(cluster), profile_(profile), pod_(like != nullptr ? *like : api::Pod()) {
  pod_.meta.uid.clear();
  pod_.meta.annotations[std::string(api::kClaimPolicyKey)] = "Never";
  pod_.spec = PodOfSize(size, *pod_.spec);
  pod_.spec.Edit().scheduler_name = profile.name;
  pod_.spec.Edit().priority = priority;
  pod_.spec.Edit().may_preempt = true;
  amounts_ = cluster.ledger.Measure(*pod_.spec);
  api::Placement& own = pod_.spec.Edit().placement;
  if (like == nullptr) {
    own = std::move(placement);
    return;
  }
  own.may_offload = placement.may_offload;
  own.tolerations = placement.tolerations;
  own.device_selectors = placement.device_selectors;
  own.node_affinity.preferred = placement.node_affinity.preferred;
  if (own == placement) return;
  std::vector<Profile::Entry>& filters = narrowed_.emplace(profile).At(Point::kFilter);
  filters.insert(filters.begin(), {"placement", std::make_shared<Narrowing>(std::move(placement))});
}

Probe::Survey Probe::Look(FeasibleNodes feasible_nodes) {
  if (cluster_.nodes().count() == 0) return {.rejections = "there are no nodes"};
  Cycle cycle(cluster_, profile(), pod_, amounts_);
  if (const std::optional<Refusal> refusal = cycle.PreFilter()) {
    return {.rejections = refusal->rejections};
  }
  cycle.Filter(feasible_nodes);
  Survey survey{feasible_nodes.Survivors(), feasible_nodes.CurableByEviction()};
  if (survey.open.empty()) {
    survey.rejections = NoNodesAvailable(cluster_.nodes().count(), feasible_nodes.reasons());
  }
  return survey;
}

NodeIndex Probe::Best(Nodes nodes, std::minstd_rand& random) {
  return Cycle(cluster_, profile(), pod_, amounts_).Best(nodes, random);
}

std::optional<Preempt> Probe::FindVictims(const Hold& hold, Time now, std::minstd_rand& random,
                                          const std::function<bool(const api::Pod&)>& spared) {
  Cycle cycle(cluster_, profile(), pod_, amounts_, {.started = now});
  cycle.state.Get<VictimRules>().spared.emplace_back([&](const api::Pod& pod) {
    return hold.IsOwner(ControllerChain(pod.meta, cluster_.catalog)) ||
           IsInABookedWindow(cluster_, pod, now) || (spared && spared(pod));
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
