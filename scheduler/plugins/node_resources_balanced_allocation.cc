#include <algorithm>
#include <set>

#include "scheduler/framework/cycle.h"
#include "scheduler/plugins/scored_resource.h"

namespace berth::scheduler {
namespace {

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
    const auto score =
        cycle.cluster().server_version.IsAtLeast(1, 36) ? ScoreByGainInBalance : ScoreByBalance;
    score(LoadsOf(cycle, args_.resources, Requests::kAsStated), nodes, scores);
  }

 private:
  Args args_;
};

}  // namespace

PluginType NodeResourcesBalancedAllocationType() {
  return {.name = "NodeResourcesBalancedAllocation",
          .doc =
              "Favours nodes whose resources would be about equally full. On Kubernetes 1.36 and "
              "later, it favours those whose balance the pod improves.",
          .points = {Point::kPreScore, Point::kScore},
          .weight = 1,
          .make = Make<NodeResourcesBalancedAllocation>};
}

}  // namespace berth::scheduler
