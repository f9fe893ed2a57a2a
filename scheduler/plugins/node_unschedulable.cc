#include "scheduler/framework/cycle.h"

namespace berth::scheduler {
namespace {

class NodeUnschedulable : public Plugin {
 public:
  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    static const api::Taint kCordon{.key = api::kCordonTaint};
    if (cycle.placement().Tolerates(kCordon)) return;
    feasible_nodes.Reject(
        "node(s) were unschedulable", Cure::kNone,
        [cordoned = cycle.nodes().Cordoned()](NodeIndex node) { return cordoned[node]; });
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    return change.kind == Change::Kind::kNodeChanged && cycle.nodes().Cordoned()[change.node] == 0;
  }
};

}  // namespace

PluginType NodeUnschedulableType() {
  return {.name = "NodeUnschedulable",
          .doc = "Rejects cordoned nodes, unless the pod tolerates that.",
          .points = {Point::kFilter},
          .make = Make<NodeUnschedulable>};
}

}  // namespace berth::scheduler
