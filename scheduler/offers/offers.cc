#include <algorithm>
#include <limits>

#include "api/offer_terms.h"
#include "api/offload_rules.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/framework/registry.h"

namespace berth::scheduler {
namespace {

std::optional<std::string> WhyItStaysHome(const Cycle& cycle) {
  const api::Pod& pod = cycle.pod();
  const auto ns = cycle.catalog().Find<api::Namespace>(pod.meta.ns);
  if (!ns || !api::NamespaceOffloads(ns->meta.labels)) {
    return fmt::format("its namespace is not labelled {}=true", api::kOffloadKey);
  }
  if (const std::string* why = api::Find(pod.meta.annotations, api::kStaysHomeKey)) return *why;
  // Admission fails open, and sees only the pod.
  if (auto why = api::WhyPodStaysHome(pod)) return why;
  const auto ties = api::NetworkTiesOf(pod.meta, cycle.catalog().In<api::Service>(pod.meta.ns),
                                       cycle.catalog().In<api::NetworkPolicy>(pod.meta.ns));
  return ties.empty() ? std::nullopt : std::optional(ties.front().Reason());
}

std::optional<std::string> WhyOfferExcludes(const api::ObjectMeta& node, const api::Pod& pod) {
  // A pod that does not even select the virtual node is NodeAffinity's to turn away.
  if (pod.spec.placement.Selects(node) &&
      !api::PlacementAtPeer(pod.spec.placement, node, api::TwinPlacement::SelectorOn(node))) {
    return fmt::format("virtual node(s) can't take the pod as {}", api::kNoPeerNodeMatches);
  }
  const api::OfferTerms terms = api::OfferTerms::Of(node);
  const api::Resources& requests = pod.spec.requests;
  if (const auto bound = terms.limits.pod.Check(requests)) {
    return fmt::format("virtual node(s) allow a pod {}", *bound);
  }
  const int64_t containers = std::max<int64_t>(1, std::ssize(pod.spec.images));
  if (const auto bound = terms.limits.container.Check(requests, containers)) {
    return fmt::format("virtual node(s) allow a container {}", *bound);
  }
  if (!terms.HasRoomFor(requests)) {
    return "virtual node(s) had no single remote node with room for the pod";
  }
  return std::nullopt;
}

class Offers : public Plugin {
 public:
  Status PreFilter(Cycle& cycle) const override {
    return Status::SkipUnless(AnyNodeIsVirtual(cycle));
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    const LabelColumn& terms = cycle.nodes().Label(api::kTermsLabel);
    if (const auto why = WhyItStaysHome(cycle)) {
      feasible_nodes.Reject("virtual node(s) can't take the pod as " + *why, Cure::kNone,
                            [&](NodeIndex node) { return terms.ids[node] != 0; });
      return;
    }
    for (const NodeIndex node : feasible_nodes.Survivors()) {
      if (terms.ids[node] == 0) continue;
      if (const auto why = WhyOfferExcludes(cycle.nodes().At(node)->meta, cycle.pod())) {
        feasible_nodes.Reject(*why, Cure::kNone, [&](NodeIndex other) { return other == node; });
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

  bool QueueingHint(const Cycle& /*cycle*/, const Change& change) const override {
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
    return Max(pod.spec.requests,
               {{api::kCpu, pod.spec.padded_cpu}, {api::kMemory, pod.spec.padded_memory}});
  }
};

}  // namespace

Registry OfferPlugins() {
  return {
      {.name = "Offers",
       .doc = "Keeps a pod off a virtual node unless it may travel and fits the offer's limits and "
              "one remote node. Prefers any local node, and then the cheapest offer.",
       .points = {Point::kPreFilter, Point::kFilter, Point::kPreScore, Point::kScore},
       .weight = 100,
       .make = Make<Offers>}};
}

}  // namespace berth::scheduler
