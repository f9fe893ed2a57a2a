#include "scheduler/framework/cycle.h"

namespace berth::scheduler {
namespace {

class NodeName : public Plugin {
 public:
  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    const std::string& name = cycle.placement().node_name;
    if (name.empty()) return;
    const NodeIndex wanted = cycle.nodes().Find(name).value_or(cycle.nodes().rows());
    feasible_nodes.Reject("node(s) didn't match the requested node name", Cure::kNone,
                          [wanted](NodeIndex node) { return node != wanted; });
  }
};

}  // namespace

PluginType NodeNameType() {
  return {.name = "NodeName",
          .doc = "Keeps a slot with `placement.nodeName` on that node.",
          .points = {Point::kFilter},
          .make = Make<NodeName>};
}

}  // namespace berth::scheduler
