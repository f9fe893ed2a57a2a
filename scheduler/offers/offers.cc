#include <algorithm>
#include <limits>

#include "api/gang.h"
#include "api/offer_terms.h"
#include "api/offload_rules.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/framework/registry.h"
#include "scheduler/offers/gang_sites.h"
#include "scheduler/offers/remote_room.h"
#include "scheduler/offers/stays_home.h"

namespace berth::scheduler {
namespace {

bool IsASlot(const api::Pod& pod) { return pod.meta.uid.empty(); }

bool IsLikeAPod(const api::Pod& slot) { return !slot.meta.ns.empty(); }

std::optional<std::string> WhyItStaysHome(const Cycle& cycle) {
  const api::Pod& pod = cycle.pod();
  if (IsASlot(pod) && !pod.spec->placement.may_offload)
    return "its Reservation lacks placement.offload: Allow, or its namespace's opt-in";
  if (IsASlot(pod) && !IsLikeAPod(pod)) return std::nullopt;
  return scheduler::WhyItStaysHome(pod, cycle.catalog());
}

// The peer is asked for what a Reservation states, and never hears what its workload does.
bool SuitsEveryNodeOnOffer(const api::Placement& placement, const api::ObjectMeta& node,
                           const api::OfferTerms& terms) {
  api::StringMap known = api::TwinPlacement::SelectorOn(node);
  known.merge(terms.platform.ToLabels());
  const std::optional<api::Placement> left = api::PlacementAtPeer(placement, node, known);
  return left && left->node_selector.empty() && !left->node_affinity.required;
}

std::optional<std::string> WhyOfferExcludes(const api::ObjectMeta& node,
                                            const api::OfferTerms& terms, const api::Pod& pod) {
  const api::Placement& placement = pod.spec->placement;
  // A pod that does not even select the virtual node is NodeAffinity's to turn away.
  const bool is_excluded =
      placement.Selects(node) &&
      !api::PlacementAtPeer(placement, node, api::TwinPlacement::SelectorOn(node));
  if (is_excluded)
    return fmt::format("virtual node(s) can't take the pod as {}", api::kNoPeerNodeMatches);
  if (IsASlot(pod) && IsLikeAPod(pod) && !SuitsEveryNodeOnOffer(placement, node, terms))
    return "virtual node(s) may have remote nodes that the workload's pods don't select";
  if (pod.spec->security < terms.security)
    return fmt::format("virtual node(s) allow only pods that meet Pod Security {}",
                       api::NameOf(terms.security));
  if (IsASlot(pod)) return std::nullopt;
  if (terms.refused_shapes.contains(pod.spec->shape))
    return "virtual node(s) had a pod like this one refused by the peer";
  const api::Resources& requests = pod.spec->requests;
  if (const auto bound = terms.limits.pod.Check(requests)) {
    return fmt::format("virtual node(s) allow a pod {}", *bound);
  }
  const int64_t containers = std::max<int64_t>(1, std::ssize(pod.spec->images));
  if (const auto bound = terms.limits.container.Check(requests, containers)) {
    return fmt::format("virtual node(s) allow a container {}", *bound);
  }
  return std::nullopt;
}

// A slot's room is the peer's to find, and then it is kept for the slot's owners.
bool HasRemoteRoom(const Cycle& cycle, NodeIndex node, const api::OfferTerms& terms) {
  const bool has_a_slot = cycle.wants_slot() && (cycle.slots().free.contains(node) ||
                                                 cycle.slots().contested.contains(node));
  return IsASlot(cycle.pod()) || has_a_slot || FitsAListedRoom(cycle, node, terms) ||
         FitsInPlaceOfVictims(cycle, node, terms);
}

void KeepToItsGang(const Cycle& cycle, FeasibleNodes& feasible_nodes) {
  if (IsASlot(cycle.pod()) || !KeepsToItsGang(cycle.pod())) return;
  const std::optional<std::string> site = cycle.cluster().State<GangSites>().OfMatesOf(cycle.pod());
  if (!site) return;
  const LabelColumn& terms = cycle.nodes().Label(api::kTermsLabel);
  if (site->empty()) {
    feasible_nodes.Reject("virtual node(s) can't take the pod as its gang runs at home",
                          Cure::kNone, [&](NodeIndex node) { return terms.ids[node] != 0; });
  } else if (const std::optional<NodeIndex> there = cycle.nodes().Find(*site)) {
    feasible_nodes.Reject("node(s) were not " + *site + ", where its gang runs", Cure::kNone,
                          [&](NodeIndex node) { return node != *there; });
  }
  feasible_nodes.DropRejected();
}

class Offers : public Plugin {
 public:
  Status PreFilter(Cycle& cycle) const override {
    if (!AnyNodeIsVirtual(cycle)) return Status::SkipUnless(false);
    if (api::GangName::Of(cycle.pod().meta))
      cycle.state.Get<PodGroup::Sites>() = {SiteOf, KeepsToItsGang};
    if (!IsASlot(cycle.pod()) && api::ToleratesVirtualNodes(cycle.placement()))
      cycle.state.Get<LesserGuests>() = LesserGuests::Of(cycle);
    return Status::Pass();
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    KeepToItsGang(cycle, feasible_nodes);
    const LabelColumn& label = cycle.nodes().Label(api::kTermsLabel);
    if (const auto why = WhyItStaysHome(cycle)) {
      feasible_nodes.Reject("virtual node(s) can't take the pod as " + *why, Cure::kNone,
                            [&](NodeIndex node) { return label.ids[node] != 0; });
      return;
    }
    for (const NodeIndex node : feasible_nodes.Survivors()) {
      if (label.ids[node] == 0) continue;
      const api::OfferTerms terms = TermsOf(cycle, node);
      if (const auto why = WhyOfferExcludes(cycle.nodes().At(node)->meta, terms, cycle.pod())) {
        feasible_nodes.RejectThese(*why, Cure::kNone, {&node, 1});
      } else if (!HasRemoteRoom(cycle, node, terms)) {
        const bool has_victims = cycle.state.Read<LesserGuests>().by_node.contains(node);
        feasible_nodes.RejectThese(
            "virtual node(s) had no single remote node with room for the pod",
            has_victims ? Cure::kEviction : Cure::kNone, {&node, 1});
      }
    }
  }

  bool PreScore(const Cycle& cycle) const override {
    return AnyNodeIsVirtual(cycle) && !WhyItStaysHome(cycle);
  }

  // Three steps, each worth more than all other plugins together.
  void Score(const Cycle& cycle, Nodes nodes, Scores scores) const override {
    const LabelColumn& terms = cycle.nodes().Label(api::kTermsLabel);
    std::vector<std::pair<size_t, double>> costs;
    double lowest = std::numeric_limits<double>::infinity();
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (terms.ids[nodes[i]] == 0) {
        scores[i] = kMaxScore;
        continue;
      }
      costs.emplace_back(i, TermsOf(cycle, nodes[i]).HourlyCost(PaddedRequests(cycle.pod())));
      lowest = std::min(lowest, costs.back().second);
    }
    for (const auto& [i, cost] : costs) scores[i] = cost == lowest ? kMaxScore / 2 : 0;
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    if (change.kind == Change::Kind::kRoomFreed && change.pod)
      return api::AreInOneGang(change.pod->meta, cycle.pod().meta);
    return change.kind == Change::Kind::kNodeChanged ||
           change.lookup == api::Namespace::kKind.name ||
           change.lookup == api::Service::kKind.name ||
           change.lookup == api::NetworkPolicy::kKind.name;
  }

 private:
  static bool AnyNodeIsVirtual(const Cycle& cycle) {
    return cycle.nodes().Label(api::kTermsLabel).values.size() > 1;
  }

  static api::OfferTerms TermsOf(const Cycle& cycle, NodeIndex node) {
    return api::OfferTerms::Of(cycle.nodes().At(node)->meta);
  }

  // So that a pod without requests goes to the cheapest offer too.
  static api::Resources PaddedRequests(const api::Pod& pod) {
    return Max(pod.spec->requests,
               {{api::kCpu, pod.spec->padded_cpu}, {api::kMemory, pod.spec->padded_memory}});
  }
};

}  // namespace

Registry OfferPlugins() {
  return {
      {.name = "Offers",
       .doc = "Keeps a pod off a virtual node unless it may travel and fits the offer's limits and "
              "one remote node. Keeps a gang at home or at one peer. Prefers any local node, and "
              "then the cheapest offer.",
       .points = {Point::kPreFilter, Point::kFilter, Point::kPreScore, Point::kScore},
       .weight = 100,
       .make = Make<Offers>}};
}

}  // namespace berth::scheduler
