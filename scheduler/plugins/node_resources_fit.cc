#include <algorithm>
#include <cmath>

#include "scheduler/framework/cycle.h"
#include "scheduler/plugins/scored_resource.h"
#include "scheduler/plugins/scoring_strategy.h"
#include "scheduler/plugins/shortage.h"

namespace berth::scheduler {
namespace {

constexpr std::string_view kLeastAllocated = "LeastAllocated";
constexpr std::string_view kMostAllocated = "MostAllocated";
constexpr std::string_view kCapacityRatio = "RequestedToCapacityRatio";

// A broken line from utilisation to score.
struct Curve {
  struct Knot {
    int64_t utilization = 0;
    int64_t score = 0;

    void Describe(ArgsVisitor& args) {
      args.Integer({"utilization", "Percent of the resource in use."}, utilization, {0, 100});
      args.Integer({"score", "The score there."}, score, {0, 10});
    }
  };
  std::vector<Knot> shape;

  void Describe(ArgsVisitor& args) {
    args.List({"shape", "Points of the line, by rising utilization."}, shape);
    args.Require(
        "shape",
        std::ranges::adjacent_find(shape, std::greater_equal(), &Knot::utilization) == shape.end(),
        "utilization must rise from each point to the next");
  }

  int64_t At(int64_t utilization) const {
    const auto to = std::ranges::lower_bound(shape, utilization, {}, &Knot::utilization);
    if (to == shape.begin()) return 10 * to->score;
    const Knot& from = to[-1];
    if (to == shape.end()) return 10 * from.score;
    return 10 * from.score + 10 * (to->score - from.score) * (utilization - from.utilization) /
                                 (to->utilization - from.utilization);
  }
};

struct ScoringStrategy {
  std::string type{kLeastAllocated};
  std::vector<ScoredResource> resources = CpuAndMemory();
  Curve curve;

  void Describe(ArgsVisitor& args) {
    args.Choice({"type", "Spread pods, pack them, or follow a curve."}, type,
                {kLeastAllocated, kMostAllocated, kCapacityRatio});
    args.Require("type", args.IsGiven("type"), "a scoringStrategy must name its type");
    args.List({"resources", "What the score counts."}, resources);
    args.Object({"requestedToCapacityRatio", "The curve."}, curve);
    args.Require("requestedToCapacityRatio", type != kCapacityRatio || !curve.shape.empty(),
                 "type RequestedToCapacityRatio needs a shape with at least one point");
  }
};

std::optional<std::string_view> CheckResourceGroup(std::string_view group) {
  if (group.find('/') != std::string_view::npos) return "must not contain '/'";
  return api::CheckQualifiedName(group);
}

// Unlike the other two strategies, this rounds, and leaves out resources that score 0.
void ScoreByCurve(const std::vector<Load>& loads, Nodes nodes, Scores scores, const Curve& curve) {
  for (size_t i = 0; i < nodes.size(); ++i) {
    int64_t sum = 0;
    int64_t weights = 0;
    for (const Load& load : loads) {
      const int64_t allocatable = load.allocatable[nodes[i]];
      if (allocatable == 0) continue;
      const int64_t used = std::min(load.used[nodes[i]] + load.asked, allocatable);
      const int64_t score = curve.At(used * 100 / allocatable);
      sum += load.weight * score;
      weights += score > 0 ? load.weight : 0;
    }
    scores[i] = weights == 0 ? 0 : (2 * sum + weights) / (2 * weights);
  }
}

// What the pods that wait for the node, and that this one must leave room for, will take.
int64_t NominatedAhead(const Cycle& cycle, NodeIndex node, ResourceId id) {
  const std::string& resource_name = cycle.ledger().resources().Name(id);
  int64_t total = 0;
  for (const Nomination* other : cycle.cluster().nominations.On(cycle.nodes().Name(node))) {
    if (!other->IsAheadOf(cycle.pod())) continue;
    total += id == resource::kPods ? 1 : other->pod->spec->requests[resource_name];
  }
  return total;
}

class NodeResourcesFit final : public Plugin {
 public:
  struct Args {
    std::vector<std::string> ignored_resources;
    std::vector<std::string> ignored_groups;
    ScoringStrategy strategy;

    void Describe(ArgsVisitor& args) {
      args.Names({"ignoredResources", "Extended resources that the filter doesn't check."},
                 ignored_resources, api::CheckQualifiedName);
      args.Names({"ignoredResourceGroups", "The same by prefix, such as example.com."},
                 ignored_groups, CheckResourceGroup);
      args.Object({"scoringStrategy", "How nodes that fit are scored."}, strategy);
    }
  };

  explicit NodeResourcesFit(Args args) : args_(std::move(args)) {}

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    for (const auto [id, amount] : cycle.amounts()) {
      if (!Checks(cycle, id)) continue;
      const Ledger::Column allocatable = cycle.ledger().Allocatable(id);
      RejectShortage(cycle, feasible_nodes, id, [=](NodeIndex node) { return allocatable[node]; });
    }
  }

  void Score(const Cycle& cycle, Nodes nodes, Scores scores) const override {
    const std::vector<Load> loads = LoadsOf(cycle, args_.strategy.resources, Requests::kPadded);
    std::string_view type = args_.strategy.type;
    if (const auto& pack = cycle.state.Read<ScoringPreference>().pack)
      type = *pack ? kMostAllocated : kLeastAllocated;
    if (type == kCapacityRatio) {
      ScoreByCurve(loads, nodes, scores, args_.strategy.curve);
    } else {
      ScoreByMean(loads, type == kMostAllocated ? Share::kUsed : Share::kFree, nodes, scores);
    }
  }

  bool Heeds(const Cluster& /*cluster*/, const Change& change) const override {
    return change.MayMakeRoom();
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    const auto fits = [&](Amounts::Entry asked) {
      if (!Checks(cycle, asked.id)) return true;
      const int64_t spare = cycle.ledger().Free(asked.id, change.node) - asked.amount;
      return spare >= 0 && spare >= NominatedAhead(cycle, change.node, asked.id);
    };
    return std::ranges::all_of(cycle.amounts(), fits);
  }

  bool Checks(const Cycle& cycle, ResourceId id) const override {
    if (!resource::IsExtended(id)) return resource::IsAllocatable(id);
    const std::string_view name = cycle.ledger().resources().Name(id);
    const size_t slash = name.find('/');
    if (slash == name.npos || name.find("kubernetes.io/") != name.npos) return true;
    return !cycle.cluster().extenders.Ignore(name) &&
           std::ranges::count(args_.ignored_resources, name) == 0 &&
           std::ranges::count(args_.ignored_groups, name.substr(0, slash)) == 0;
  }

 private:
  Args args_;
};

}  // namespace

PluginType NodeResourcesFitType() {
  return {.name = "NodeResourcesFit",
          .doc =
              "Rejects nodes without room for the pod's requests, counting holds, and scores the "
              "others by how full they would be.",
          .points = {Point::kPreFilter, Point::kFilter, Point::kPreScore, Point::kScore},
          .weight = 1,
          .make = Make<NodeResourcesFit>};
}

}  // namespace berth::scheduler
