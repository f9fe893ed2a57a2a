#include <algorithm>
#include <limits>

#include "scheduler/framework/cycle.h"
#include "scheduler/plugins/victims.h"

namespace berth::scheduler {
namespace {

bool AwaitsVictims(const Cycle& cycle, const FeasibleNodes& feasible_nodes) {
  const Nomination* nomination = cycle.cluster().nominations.Find(cycle.pod().meta.uid);
  if (nomination == nullptr || !nomination->IsByPreemption()) return false;
  const auto node = cycle.nodes().Find(nomination->node);
  if (!node || !feasible_nodes.IsCurable(*node)) return false;
  return std::ranges::any_of(cycle.ledger().PodsOn(*node), [&](const Resident* resident) {
    const api::Pod& pod = *resident->pod;
    return pod.spec->priority < cycle.pod().spec->priority &&
           (pod.preempted || std::ranges::count(nomination->victims, pod.meta.uid) != 0) &&
           !IsStuckTerminating(pod, cycle.attempt().started);
  });
}

bool DoExtendersChoose(const Cycle& cycle) {
  return cycle.state.Find<ExtenderAnswer>() != nullptr &&
         cycle.cluster().extenders.Have(&Extender::preempt_verb, cycle.pod());
}

// Leaves the candidates that the extenders allow, with the victims that they name. If that is none,
// it asks about those that they have not seen: a gang's earlier members change the victims.
void LetExtendersChoose(Cycle& cycle, std::vector<Victims>& candidates) {
  if (!DoExtendersChoose(cycle)) return;
  const auto* answer = cycle.state.Find<ExtenderAnswer>();
  VictimsByNode unasked;
  for (Victims& it : candidates) {
    const std::string& node = cycle.nodes().Name(it.node);
    ProposedVictims ours{.budgets_broken = it.budgets_broken};
    for (const PodPtr& pod : std::exchange(it.pods, {})) ours.uids.push_back(pod->meta.uid);
    const ProposedVictims* asked = api::Find(answer->proposed, node);
    if (asked == nullptr || !std::ranges::is_permutation(asked->uids, ours.uids)) {
      unasked[node] = std::move(ours);
      continue;
    }
    const ProposedVictims& theirs = answer->victims.at(node);
    for (const Resident* there : cycle.ledger().PodsOn(it.node)) {
      if (std::ranges::count(theirs.uids, there->pod->meta.uid) != 0) it.pods.push_back(there->pod);
    }
    std::ranges::sort(it.pods, std::greater(),
                      [](const PodPtr& pod) { return pod->spec->priority; });
    it.budgets_broken = theirs.budgets_broken;
  }
  std::erase_if(candidates, [](const Victims& it) { return it.pods.empty(); });
  if (candidates.empty() && !unasked.empty())
    cycle.state.Get<ExtenderQuestion>().victims = std::move(unasked);
}

class DefaultPreemption : public Plugin {
 public:
  struct Args {
    int64_t percentage = 10;
    int64_t absolute = 100;

    void Describe(ArgsVisitor& args) {
      args.Integer({"minCandidateNodesPercentage",
                    "The search ends at this share of the nodes where eviction could help…"},
                   percentage, {0, 100});
      args.Integer({"minCandidateNodesAbsolute", "…or at this many candidates, whichever is more."},
                   absolute, {0, std::numeric_limits<int32_t>::max()});
      args.Require("minCandidateNodesAbsolute", percentage != 0 || absolute != 0,
                   "must not be 0 if minCandidateNodesPercentage is");
    }
  };

  explicit DefaultPreemption(Args args) : args_(args) {}

  std::string PostFilter(Cycle& cycle, const FeasibleNodes& feasible_nodes) const override {
    if (!cycle.pod().spec->may_preempt)
      return "preemption: not eligible due to preemptionPolicy=Never.";
    if (cycle.slots().is_one_coming)
      return "preemption: not eligible while the room of the pod that it replaces is kept for it.";
    auto& outcome = cycle.state.Get<Preemption>();
    outcome.awaits_victims = AwaitsVictims(cycle, feasible_nodes);
    if (outcome.awaits_victims) {
      return "preemption: not eligible due to a terminating pod on the nominated node.";
    }

    FeasibleNodes::Histogram reasons;
    const std::vector<NodeIndex> nodes = feasible_nodes.CurableByEviction();
    std::vector<Victims> candidates = Search(cycle, nodes, reasons);
    const size_t found = candidates.size();
    LetExtendersChoose(cycle, candidates);
    if (candidates.size() < found)
      reasons["An extender spares the victims"] = found - candidates.size();
    const auto victims = std::ranges::min_element(
        candidates, [&](const Victims& a, const Victims& b) { return IsGentler(cycle, a, b); });
    if (victims != candidates.end()) {
      Preempt& preemption =
          outcome.decision.emplace(Preempt{.node = cycle.nodes().Name(victims->node)});
      for (const PodPtr& pod : victims->pods) preemption.victims.push_back({pod});
      return {};
    }
    if (const size_t others = cycle.nodes().count() - nodes.size(); others != 0) {
      reasons["Preemption is not helpful for scheduling"] = others;
    }
    return "preemption: " + NoNodesAvailable(cycle.nodes().count(), reasons);
  }

  bool Heeds(const Cluster& /*cluster*/, const Change& change) const override {
    return change.MayMakeRoom();
  }

  // Room that isn't enough by itself may be with a few victims.
  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    const api::Pod& pod = cycle.pod();
    if (!pod.spec->may_preempt) return false;
    const Nominations& all = cycle.cluster().nominations;
    const Nomination* nomination = all.by_node().empty() ? nullptr : all.Find(pod.meta.uid);
    if (nomination != nullptr && nomination->IsByPreemption()) {
      return nomination->node == cycle.nodes().Name(change.node) &&
             (!change.pod || cycle.ledger().FindPod(change.pod->meta.uid) == nullptr);
    }
    return cycle.ledger().pods().HasPriorityBelow(pod.spec->priority) &&
           MayEvictionHelp(cycle, change.node);
  }

 private:
  std::vector<Victims> Search(Cycle& cycle, Nodes nodes, FeasibleNodes::Histogram& reasons) const {
    if (nodes.empty()) return {};
    if (!cycle.ledger().pods().HasPriorityBelow(cycle.pod().spec->priority)) {
      reasons["No preemption victims found for incoming pod"] = nodes.size();
      return {};
    }
    // Each pod starts somewhere else, so that the same nodes aren't always the ones to suffer.
    const size_t start = std::hash<std::string>()(cycle.pod().meta.uid);
    int64_t wanted = std::max(std::ssize(nodes) * args_.percentage / 100, args_.absolute);
    using Keep = VictimSearch::Keep;
    VictimSearch search(cycle, DoExtendersChoose(cycle) ? Keep::kAll : Keep::kGentlest);
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (!search.Try(nodes[(start % nodes.size() + i) % nodes.size()])) continue;
      if (--wanted <= 0 && search.has_spared_budgets()) break;
    }
    reasons = std::move(search.reasons);
    return std::move(search.candidates);
  }

  Args args_;
};

}  // namespace

PluginType DefaultPreemptionType() {
  return {.name = "DefaultPreemption",
          .doc =
              "Evicts pods of lower priority for a pod that fits nowhere, sparing disruption "
              "budgets where it can.",
          .points = {Point::kPreEnqueue, Point::kPostFilter},
          .make = Make<DefaultPreemption>};
}

}  // namespace berth::scheduler
