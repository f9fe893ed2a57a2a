#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "scheduler/framework/arithmetic.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/framework/vectorized.h"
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

using NodeMask = std::vector<uint8_t>;  // By node, 1 or 0.

// Which nodes have every constraint's key.
NodeMask FullyLabelled(const NodeTable& nodes, const SpreadConstraints& constraints) {
  NodeMask labelled(nodes.Present().begin(), nodes.Present().end());
  for (const api::SpreadConstraint& constraint : constraints) {
    const std::span<const uint32_t> domains = nodes.Label(constraint.topology_key).ids;
    Vectorized([domains, labelled = labelled.data()] {
      for (size_t i = 0; i < domains.size(); ++i) labelled[i] &= domains[i] != 0 ? 1 : 0;
    });
  }
  return labelled;
}

NodeMask Among(Nodes nodes, std::span<const uint8_t> mask) {
  if (nodes.size() == mask.size()) return {mask.begin(), mask.end()};
  NodeMask both(mask.size());
  for (const NodeIndex node : nodes) both[node] = mask[node];
  return both;
}

// Those of `nodes` that count under the constraint's policies.
NodeMask Eligible(const Cycle& cycle, const api::SpreadConstraint& constraint, NodeMask nodes) {
  const api::Placement& placement = cycle.placement();
  if (constraint.honors_taints) {
    const TaintColumn& taints = cycle.nodes().Taints();
    const std::vector<uint8_t> admits =
        taints.Map([&](std::span<const api::Taint> set) { return !placement.IsRepelledBy(set); });
    for (size_t i = 0; i < nodes.size(); ++i) nodes[i] &= admits[taints.ids[i]];
  }
  const bool picky = !placement.node_selector.empty() || placement.node_affinity.required;
  if (constraint.honors_affinity && picky) {
    const NodeMatcher matcher(cycle.nodes(), placement);
    for (NodeIndex i = 0; i < nodes.size(); ++i) nodes[i] &= matcher.Matches(i) ? 1 : 0;
  }
  return nodes;
}

// The pods that the constraint counts, by node. Empty if its selector counts none.
std::span<const int32_t> PeersByNode(const Cycle& cycle, const api::SpreadConstraint& constraint) {
  if (!constraint.selector || constraint.selector->requirements.empty()) return {};
  const PodQuery peers{std::set{cycle.pod().meta.ns}, *constraint.selector, true};
  return cycle.ledger().pods().Matching(peers).by_node;
}

std::vector<int32_t> SumByDomain(const LabelColumn& domains, std::span<const int32_t> by_node,
                                 std::span<const uint8_t> eligible) {
  std::vector<int32_t> sums(domains.values.size());
  for (size_t i = 0; i < by_node.size(); ++i) sums[domains.ids[i]] += eligible[i] * by_node[i];
  return sums;
}

// Which domains have any of the nodes.
std::vector<uint8_t> DomainsOf(const LabelColumn& domains, std::span<const uint8_t> nodes) {
  std::vector<uint8_t> found(domains.values.size());
  const std::span<const uint32_t> ids = domains.ids;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (nodes[i] != 0) found[ids[i]] = 1;
  }
  return found;
}

// The most pods that a domain may have now for the pod to join it.
int64_t FullestAllowed(const api::SpreadConstraint& constraint, const api::ObjectMeta& pod,
                       std::span<const int32_t> by_domain, std::span<const uint8_t> eligible) {
  int64_t domains = 0;
  int32_t fewest = std::numeric_limits<int32_t>::max();
  for (size_t i = 0; i < by_domain.size(); ++i) {
    if (eligible[i] == 0) continue;
    ++domains;
    fewest = std::min(fewest, by_domain[i]);
  }
  const bool counts_itself = constraint.selector && constraint.selector->Matches(pod.labels);
  return (domains < constraint.min_domains ? 0 : fewest) + constraint.max_skew -
         (counts_itself ? 1 : 0);
}

// Adds one constraint's share of each node's cost, by row. A pod weighs more the more domains the
// `scored` nodes are in.
void AddCrowding(const Cycle& cycle, const api::SpreadConstraint& constraint,
                 const NodeMask& labelled, const NodeMask& scored, std::span<double> costs) {
  const LabelColumn& domains = cycle.nodes().Label(constraint.topology_key);
  const auto add = [&](std::span<const uint8_t> places, auto pods_at) {
    const double weight = std::log(std::accumulate(places.begin(), places.end(), 2));
    const auto slack = static_cast<double>(constraint.max_skew - 1);
    Vectorized([=, ids = std::span(domains.ids)] {
      for (size_t row = 0; row < costs.size(); ++row) {
        const double cost = pods_at(row, ids[row]) * weight + slack;
        costs[row] += ids[row] != 0 ? cost : 0;
      }
    });
  };
  const std::span<const int32_t> by_node = PeersByNode(cycle, constraint);
  // With no peers anywhere it is empty, and the general way gives the same zeros.
  if (constraint.topology_key == "kubernetes.io/hostname" && !by_node.empty()) {
    add(scored, [by_node](size_t row, uint32_t /*domain*/) { return by_node[row]; });
    return;
  }
  const std::vector<int32_t> by_domain =
      SumByDomain(domains, by_node, Eligible(cycle, constraint, labelled));
  add(DomainsOf(domains, scored),
      [pods = by_domain.data()](size_t /*row*/, uint32_t domain) { return pods[domain]; });
}

// The cheapest of the `scored` rows get kMaxScore, and rows that aren't scored get 0.
std::vector<int32_t> ScoreByCost(std::span<const double> costs, std::span<const uint8_t> scored) {
  std::vector<int32_t> by_row(costs.size());
  Vectorized([=, scores = std::span(by_row)] {
    // Masks rather than conditions, which g++ doesn't vectorise in a minimum.
    constexpr int64_t kNoCost = std::numeric_limits<int64_t>::max();
    int64_t least = kNoCost;
    int64_t most = 0;
    for (size_t row = 0; row < costs.size(); ++row) {
      const int64_t mask = -int64_t{scored[row]};
      const int64_t cost = RoundHalfUp(costs[row]);
      least = std::min(least, cost | (kNoCost & ~mask));
      most = std::max(most, cost & mask);
    }
    if (most == 0) {
      for (size_t row = 0; row < costs.size(); ++row)
        scores[row] = scored[row] * int32_t{kMaxScore};
      return;
    }
    for (size_t row = 0; row < costs.size(); ++row) {
      const int64_t merit = most - RoundHalfUp(costs[row]) + least;
      scores[row] = static_cast<int32_t>(Percent(merit & -int64_t{scored[row]}, most));
    }
  });
  return by_row;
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

  Status PreFilter(Cycle& cycle) const override {
    return Status::SkipUnless(!ConstraintsOf(cycle, true).empty());
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    constexpr std::string_view kReason = "node(s) didn't match pod topology spread constraints";
    const SpreadConstraints constraints = ConstraintsOf(cycle, true);
    const NodeMask labelled = FullyLabelled(cycle.nodes(), constraints);
    for (const api::SpreadConstraint& constraint : constraints) {
      const LabelColumn& domains = cycle.nodes().Label(constraint.topology_key);
      const NodeMask eligible = Eligible(cycle, constraint, labelled);
      const std::vector<int32_t> by_domain =
          SumByDomain(domains, PeersByNode(cycle, constraint), eligible);
      const int64_t fullest =
          FullestAllowed(constraint, cycle.pod().meta, by_domain, DomainsOf(domains, eligible));
      const uint32_t* ids = domains.ids.data();
      feasible_nodes.Reject(fmt::format("{} (missing required label)", kReason), Cure::kNone,
                            [=](NodeIndex node) { return ids[node] == 0; });
      feasible_nodes.DropRejected();
      feasible_nodes.Reject(kReason, Cure::kEviction, [=, pods = by_domain.data()](NodeIndex node) {
        return pods[ids[node]] > fullest;
      });
      feasible_nodes.DropRejected();
    }
  }

  bool PreScore(const Cycle& cycle) const override { return !ConstraintsOf(cycle, false).empty(); }

  void Score(const Cycle& cycle, Nodes nodes, Scores scores) const override {
    const SpreadConstraints constraints = ConstraintsOf(cycle, false);
    // The system's defaults must also work in a cluster without zones.
    const bool lenient = system_defaults_ && cycle.pod().spec->spread.empty();
    const NodeMask labelled =
        FullyLabelled(cycle.nodes(), lenient ? SpreadConstraints() : constraints);
    const NodeMask scored = Among(nodes, labelled);

    std::vector<double> costs(scored.size());
    for (const api::SpreadConstraint& constraint : constraints) {
      AddCrowding(cycle, constraint, labelled, scored, costs);
    }
    PickRows(ScoreByCost(costs, scored), nodes, scores);
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    if (change.IsOfANode()) return true;
    if (!change.pod || change.pod->meta.ns != cycle.pod().meta.ns) return false;
    return std::ranges::any_of(ConstraintsOf(cycle, true), [&](const api::SpreadConstraint& it) {
      return it.selector && it.selector->Matches(change.pod->meta.labels);
    });
  }

 private:
  SpreadConstraints ConstraintsOf(const Cycle& cycle, bool required) const {
    const SpreadConstraints& own = cycle.pod().spec->spread;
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
