#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "scheduler/framework/cycle.h"
#include "scheduler/plugins/scored_resource.h"

namespace berth::scheduler {
namespace {

// The same operations in the same order as kube-scheduler, since the result is truncated.
double StandardDeviation(std::span<const double> values) {
  if (values.size() < 2) return 0;
  if (values.size() == 2) return std::abs((values[0] - values[1]) / 2);
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / count);
}

class NodeResourcesBalancedAllocation : public Plugin {
 public:
  struct Args {
    std::vector<ScoredResource> resources = CpuAndMemory();

    void Describe(ArgsVisitor& args) {
      args.List({"resources", "What is kept in balance. Every weight is 1."}, resources);
      std::set<std::string_view> names;
      for (const auto& [name, weight] : resources) {
        args.Require("resources", weight == 1, "every weight must be 1");
        args.Require("resources", names.insert(name).second, "names must not repeat");
      }
    }
  };

  explicit NodeResourcesBalancedAllocation(Args args) : args_(std::move(args)) {}

  bool PreScore(const Cycle& cycle) const override {
    return std::ranges::any_of(LoadsOf(cycle, args_.resources, Requests::kAsStated), &Load::asked);
  }

  void Score(const Cycle& cycle, Nodes nodes, Scores scores) const override {
    const std::vector<Load> loads = LoadsOf(cycle, args_.resources, Requests::kAsStated);
    std::vector<double> fractions(loads.size());
    for (size_t i = 0; i < nodes.size(); ++i) {
      size_t count = 0;
      for (const Load& load : loads) {
        const auto allocatable = static_cast<double>(load.allocatable[nodes[i]]);
        const auto used = static_cast<double>(load.used[nodes[i]] + load.asked);
        if (allocatable != 0) fractions[count++] = std::min(used / allocatable, 1.0);
      }
      const double deviation = StandardDeviation(std::span(fractions).first(count));
      scores[i] = static_cast<int64_t>((1 - deviation) * kMaxScore);
    }
  }

 private:
  Args args_;
};

}  // namespace

PluginType NodeResourcesBalancedAllocationType() {
  return {.name = "NodeResourcesBalancedAllocation",
          .doc = "Favours nodes whose resources would be about equally full.",
          .points = {Point::kPreScore, Point::kScore},
          .weight = 1,
          .make = Make<NodeResourcesBalancedAllocation>};
}

}  // namespace berth::scheduler
