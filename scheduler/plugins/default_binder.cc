#include "scheduler/framework/cycle.h"

namespace berth::scheduler {
namespace {

class DefaultBinder : public Plugin {
 public:
  std::optional<Decision> Bind(const Assignment& assignment) const override {
    return scheduler::Bind{assignment.pod, assignment.node, assignment.annotations,
                           assignment.attempt};
  }
};

}  // namespace

PluginType DefaultBinderType() {
  return {.name = "DefaultBinder",
          .doc = "Posts the pod's Binding.",
          .points = {Point::kBind},
          .make = Make<DefaultBinder>};
}

}  // namespace berth::scheduler
