#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "scheduler/framework/cycle.h"
#include "scheduler/ledger/node_matcher.h"

namespace berth::scheduler {
namespace {

using SpreadConstraints = std::vector<api::SpreadConstraint>;

// The pods of the same Services and the same controller.
api::LabelSelector SelectorOfPeers(const Cycle& cycle) {
  const api::ObjectMeta& pod = cycle.pod().meta;
  std::set<api::Requirement> all;
  const auto add = [&](const api::LabelSelector& it) {
    all.insert(it.requirements.begin(), it.requirements.end());
  };
  for (const auto& service : cycle.catalog().In<api::Service>(pod.ns)) {
    if (service->selector.Matches(pod.labels)) add(service->selector);
  }
  KindList<api::ReplicaSet, api::StatefulSet, api::ReplicationController>::ForEach(
      [&]<typename T>() {
        if (!pod.controller || pod.controller->kind != T::kKind.name) return;
        if (const auto owner = cycle.catalog().Find<T>(pod.ns, pod.controller->name))
          add(owner->selector);
      });
  return {{all.begin(), all.end()}};
}

// How one constraint's pods are spread now.
struct Spread {
  const api::SpreadConstraint& constraint;
  const LabelColumn& domains;
  std::vector<int32_t> none;  // Zeros, for a selector that counts no pod.
  std::span<const int32_t> by_node;
  std::vector<int64_t> by_domain;  // Over eligible nodes; -1 if the domain has none.
};

// Which nodes have every constraint's key.
std::vector<uint8_t> FullyLabelled(const NodeTable& nodes, const SpreadConstraints& constraints) {
  std::vector<uint8_t> labelled(nodes.Present().begin(), nodes.Present().end());
  for (const api::SpreadConstraint& constraint : constraints) {
    const std::vector<uint32_t>& domains = nodes.Label(constraint.topology_key).ids;
    for (size_t i = 0; i < labelled.size(); ++i)
      labelled[i] &= static_cast<uint8_t>(domains[i] != 0);
  }
  return labelled;
}

Spread Measure(const Cycle& cycle, const api::SpreadConstraint& constraint,
               std::span<const uint8_t> counted_nodes) {
  const NodeTable& nodes = cycle.nodes();
  Spread spread{constraint, nodes.Label(constraint.topology_key)};
  if (constraint.selector && !constraint.selector->requirements.empty()) {
    const PodQuery peers{std::set{cycle.pod().meta.ns}, *constraint.selector, true};
    spread.by_node = cycle.ledger().pods().Matching(peers).by_node;
  } else {
    spread.none.resize(nodes.rows());
    spread.by_node = spread.none;
  }

  const api::Placement& placement = cycle.placement();
  const bool picky = !placement.node_selector.empty() || placement.node_affinity.required;
  const NodeMatcher matcher(nodes, placement);
  const TaintColumn& taints = nodes.Taints();
  const std::vector<uint8_t> repels = taints.Map([&](std::span<const api::Taint> set) {
    return constraint.honors_taints && placement.IsRepelledBy(set);
  });
  spread.by_domain.assign(spread.domains.values.size(), -1);
  for (NodeIndex node = 0; node < nodes.rows(); ++node) {
    if (counted_nodes[node] == 0 || repels[taints.ids[node]] != 0) continue;
    if (constraint.honors_affinity && picky && !matcher.Matches(node)) continue;
    int64_t& pods = spread.by_domain[spread.domains.ids[node]];
    pods = std::max<int64_t>(pods, 0) + spread.by_node[node];
  }
  return spread;
}

// The most pods that a domain may have now for the pod to join it.
int64_t FullestAllowed(const Spread& spread, const api::ObjectMeta& pod) {
  int64_t domains = 0;
  int64_t fewest = std::numeric_limits<int32_t>::max();
  for (const int64_t pods : spread.by_domain) {
    if (pods < 0) continue;
    ++domains;
    fewest = std::min(fewest, pods);
  }
  const api::SpreadConstraint& constraint = spread.constraint;
  const bool counts_itself = constraint.selector && constraint.selector->Matches(pod.labels);
  return (domains < constraint.min_domains ? 0 : fewest) + constraint.max_skew -
         (counts_itself ? 1 : 0);
}

// Adds one constraint's share of each node's cost. A pod weighs more the more domains there are.
void AddCrowding(const Spread& spread, Nodes nodes, std::span<const uint8_t> scored,
                 std::span<double> costs) {
  const bool per_node = spread.constraint.topology_key == "kubernetes.io/hostname";
  std::vector<uint8_t> seen(spread.by_domain.size());
  int64_t scored_nodes = 0;
  for (const NodeIndex node : nodes) {
    seen[spread.domains.ids[node]] |= scored[node];
    scored_nodes += scored[node];
  }
  const double weight =
      std::log(static_cast<double>((per_node ? scored_nodes : std::ranges::count(seen, 1)) + 2));
  for (size_t i = 0; i < nodes.size(); ++i) {
    const uint32_t domain = spread.domains.ids[nodes[i]];
    if (domain == 0) continue;
    const int64_t pods =
        per_node ? spread.by_node[nodes[i]] : std::max<int64_t>(spread.by_domain[domain], 0);
    costs[i] +=
        static_cast<double>(pods) * weight + static_cast<double>(spread.constraint.max_skew - 1);
  }
}

struct DefaultConstraint {
  api::SpreadConstraint constraint{.max_skew = 0};
  std::string action;

  void Describe(ArgsVisitor& args) {
    constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
    args.Name({"topologyKey", "A node label."}, constraint.topology_key, api::CheckQualifiedName);
    args.Integer({"maxSkew", "As in a pod."}, constraint.max_skew, {1, kMost});
    args.Require("maxSkew", constraint.max_skew > 0, "must be 1 or more");
    args.Choice({"whenUnsatisfiable", "As in a pod."}, action, {"DoNotSchedule", "ScheduleAnyway"});
    args.Require("whenUnsatisfiable", !action.empty(), "must be DoNotSchedule or ScheduleAnyway");
    constraint.required = action == "DoNotSchedule";
    args.Integer({"minDomains", "As in a pod."}, constraint.min_domains, {0, kMost});
    DescribePolicy(args, "nodeAffinityPolicy", constraint.honors_affinity);
    DescribePolicy(args, "nodeTaintsPolicy", constraint.honors_taints);
    std::vector<std::string> keys;
    args.Names({"matchLabelKeys", "Has no effect."}, keys, api::CheckQualifiedName);
    args.Forbid("labelSelector", "it comes from each pod's Services and controller");
  }

  static void DescribePolicy(ArgsVisitor& args, std::string_view name, bool& honor) {
    std::string policy = honor ? "Honor" : "Ignore";
    args.Choice({name, "As in a pod."}, policy, {"Honor", "Ignore"});
    honor = policy == "Honor";
  }
};

class PodTopologySpread : public Plugin {
 public:
  struct Args {
    std::string defaulting = "System";
    std::vector<DefaultConstraint> defaults;

    void Describe(ArgsVisitor& args) {
      args.Choice(
          {"defaultingType",
           "For pods without constraints. System is a soft skew of 3 by host and 5 by zone."},
          defaulting, {"System", "List"});
      args.List({"defaultConstraints", "The defaults under List."}, defaults);
      args.Require("defaultingType", defaulting == "List" || defaults.empty(),
                   "must be List if there are defaultConstraints");
      std::set<std::pair<std::string, std::string>> seen;
      for (const auto& [constraint, action] : defaults) {
        args.Require("defaultConstraints", seen.emplace(constraint.topology_key, action).second,
                     "no two may have the same topologyKey and whenUnsatisfiable");
      }
    }
  };

  explicit PodTopologySpread(const Args& args) : system_defaults_(args.defaulting == "System") {
    for (const DefaultConstraint& it : args.defaults) defaults_.push_back(it.constraint);
    if (system_defaults_)
      defaults_ = {{"kubernetes.io/hostname", 3}, {"topology.kubernetes.io/zone", 5}};
  }

  Verdict PreFilter(Cycle& cycle) const override {
    return Verdict::SkipUnless(!ConstraintsOf(cycle, true).empty());
  }

  void Filter(const Cycle& cycle, Sieve& sieve) const override {
    constexpr std::string_view kReason = "node(s) didn't match pod topology spread constraints";
    const SpreadConstraints constraints = ConstraintsOf(cycle, true);
    const std::vector<uint8_t> labelled = FullyLabelled(cycle.nodes(), constraints);
    for (const api::SpreadConstraint& constraint : constraints) {
      const Spread spread = Measure(cycle, constraint, labelled);
      const int64_t fullest = FullestAllowed(spread, cycle.pod().meta);
      const std::vector<uint32_t>& domains = spread.domains.ids;
      sieve.Reject(fmt::format("{} (missing required label)", kReason), Cure::kNone,
                   [&](NodeIndex node) { return domains[node] == 0; });
      sieve.Shake();
      sieve.Reject(kReason, Cure::kEviction,
                   [&](NodeIndex node) { return spread.by_domain[domains[node]] > fullest; });
      sieve.Shake();
    }
  }

  bool PreScore(const Cycle& cycle) const override { return !ConstraintsOf(cycle, false).empty(); }

  void Score(const Cycle& cycle, Nodes nodes, Scores scores) const override {
    const SpreadConstraints constraints = ConstraintsOf(cycle, false);
    // The system's defaults must also work in a cluster without zones.
    const bool lenient = system_defaults_ && cycle.pod().spec.spread.empty();
    const std::vector<uint8_t> scored =
        FullyLabelled(cycle.nodes(), lenient ? SpreadConstraints() : constraints);
    std::vector<double> costs(nodes.size());
    for (const api::SpreadConstraint& constraint : constraints) {
      AddCrowding(Measure(cycle, constraint, scored), nodes, scored, costs);
    }

    int64_t least = std::numeric_limits<int64_t>::max();
    int64_t most = 0;
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (scored[nodes[i]] == 0) continue;
      scores[i] = std::llround(costs[i]);
      least = std::min(least, scores[i]);
      most = std::max(most, scores[i]);
    }
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (scored[nodes[i]] == 0) continue;
      scores[i] = most == 0 ? kMaxScore : kMaxScore * (most + least - scores[i]) / most;
    }
  }

  bool MayHelp(const Cycle& cycle, const Change& change) const override {
    if (change.IsOfANode()) return true;
    if (!change.pod || change.pod->meta.ns != cycle.pod().meta.ns) return false;
    return std::ranges::any_of(ConstraintsOf(cycle, true), [&](const api::SpreadConstraint& it) {
      return it.selector && it.selector->Matches(change.pod->meta.labels);
    });
  }

 private:
  SpreadConstraints ConstraintsOf(const Cycle& cycle, bool required) const {
    const SpreadConstraints& own = cycle.pod().spec.spread;
    SpreadConstraints constraints;
    std::ranges::copy_if(own.empty() ? defaults_ : own, std::back_inserter(constraints),
                         [&](const api::SpreadConstraint& it) { return it.required == required; });
    if (!own.empty() || constraints.empty()) return constraints;

    const api::LabelSelector peers = SelectorOfPeers(cycle);
    if (peers.requirements.empty()) return {};
    for (api::SpreadConstraint& constraint : constraints) constraint.selector = peers;
    return constraints;
  }

  bool system_defaults_;
  SpreadConstraints defaults_;
};

}  // namespace

PluginType PodTopologySpreadType() {
  return {.name = "PodTopologySpread",
          .doc =
              "Applies `topologySpreadConstraints`, or defaults to the pods of a Service or "
              "controller.",
          .points = {Point::kPreFilter, Point::kFilter, Point::kPreScore, Point::kScore},
          .weight = 2,
          .make = Make<PodTopologySpread>};
}

}  // namespace berth::scheduler
