#include <algorithm>
#include <set>

#include "api/offload_rules.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/ledger/node_matcher.h"

namespace berth::scheduler {
namespace {

// The only names that a node matching the term can have; nothing if it can have any.
std::optional<std::set<std::string>> NamesAllowedBy(const api::NodeSelectorTerm& term) {
  std::optional<std::set<std::string>> names;
  for (const api::Requirement& field : term.fields) {
    if (field.op != api::Requirement::Operator::kIn) continue;
    if (!names) names.emplace(field.values.begin(), field.values.end());
    std::erase_if(*names, [&](const std::string& name) { return !field.Accepts(&name); });
  }
  return names;
}

// A virtual node is labelled with one platform, but its peer may have others.
std::vector<NodeIndex> MatchingByAnotherPlatform(const Cycle& cycle) {
  std::vector<NodeIndex> nodes;
  if (!api::NamesAPlatform(cycle.placement())) return nodes;
  const LabelColumn& terms = cycle.nodes().Label(api::kTermsLabel);
  for (NodeIndex node = 0; terms.values.size() > 1 && node < terms.ids.size(); ++node) {
    if (terms.ids[node] != 0 &&
        api::AcceptsAnyPlatformOf(cycle.placement(), cycle.nodes().At(node)->meta))
      nodes.push_back(node);
  }
  return nodes;
}

class NodeAffinity : public Plugin {
 public:
  struct Args {
    api::NodeAffinity added;

    void Describe(ArgsVisitor& args) {
      args.NodeAffinity(
          {"addedAffinity", "Applies to every pod of the profile, on top of its own."}, added);
    }
  };

  explicit NodeAffinity(Args args) : added_(std::move(args.added)) {}

  Status PreFilter(Cycle& cycle) const override {
    const std::optional<api::NodeSelector>& required = cycle.placement().node_affinity.required;
    if (!required || required->empty()) {
      return Status::SkipUnless(required || added_.required ||
                                !cycle.placement().node_selector.empty());
    }
    std::set<std::string> names;
    for (const api::NodeSelectorTerm& term : *required) {
      std::optional<std::set<std::string>> allowed = NamesAllowedBy(term);
      if (!allowed) return Status::Pass();
      names.merge(*allowed);
    }
    if (names.empty()) return Status::Reject("pod affinity terms conflict");

    auto& [named, reason] = cycle.state.Get<NodeRestriction>();
    reason = "node(s) didn't satisfy plugin(s) [NodeAffinity]";
    for (const std::string& name : names) {
      if (const std::optional<NodeIndex> node = cycle.nodes().Find(name)) named.push_back(*node);
    }
    std::ranges::sort(named);
    return Status::Pass();
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    const NodeMatcher own(cycle.nodes(), cycle.placement());
    if (added_.required) {
      const NodeMatcher added(cycle.nodes(), *added_.required);
      feasible_nodes.Reject("node(s) didn't match scheduler-enforced node affinity", Cure::kNone,
                            [&](NodeIndex node) { return !added.Matches(node); });
      feasible_nodes.DropRejected();
    }
    const std::vector<NodeIndex> mixed = MatchingByAnotherPlatform(cycle);
    feasible_nodes.Reject("node(s) didn't match Pod's node affinity/selector", Cure::kNone,
                          [&](NodeIndex node) {
                            return !own.Matches(node) && !std::ranges::binary_search(mixed, node);
                          });
  }

  bool PreScore(const Cycle& cycle) const override {
    return !added_.preferred.empty() || !cycle.placement().node_affinity.preferred.empty();
  }

  void Score(const Cycle& cycle, Nodes nodes, Scores scores) const override {
    for (const api::NodeAffinity* affinity : {&added_, &cycle.placement().node_affinity}) {
      for (const auto& [weight, term] : affinity->preferred) {
        const NodeMatcher matcher(cycle.nodes(), api::NodeSelector{term});
        for (size_t i = 0; i < nodes.size(); ++i)
          scores[i] += matcher.Matches(nodes[i]) ? weight : 0;
      }
    }
    Normalize(scores);
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    if (change.kind != Change::Kind::kNodeChanged) return false;
    const api::ObjectMeta& node = cycle.nodes().At(change.node)->meta;
    return cycle.placement().Selects(node) ||
           (api::IsVirtualNode(node) && api::AcceptsAnyPlatformOf(cycle.placement(), node));
  }

 private:
  api::NodeAffinity added_;
};

}  // namespace

PluginType NodeAffinityType() {
  return {.name = "NodeAffinity",
          .doc = "Applies `nodeSelector` and node affinity, required and preferred.",
          .points = {Point::kPreFilter, Point::kFilter, Point::kPreScore, Point::kScore},
          .weight = 2,
          .make = Make<NodeAffinity>};
}

}  // namespace berth::scheduler
