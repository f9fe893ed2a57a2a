#include "scheduler/framework/cycle.h"

namespace berth::scheduler {
namespace {

class SchedulingGates : public Plugin {
 public:
  QueueEntry PreEnqueue(const api::Pod& pod) const override {
    return {.is_gated = !pod.spec->gates.empty()};
  }
};

}  // namespace

PluginType SchedulingGatesType() {
  return {.name = "SchedulingGates",
          .doc = "Keeps a pod out of the queue until its scheduling gates are removed.",
          .points = {Point::kPreEnqueue},
          .make = Make<SchedulingGates>};
}

}  // namespace berth::scheduler
