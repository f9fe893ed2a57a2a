#include "scheduler/framework/cycle.h"

namespace berth::scheduler {
namespace {

class PrioritySort : public Plugin {
 public:
  Rank QueueSort(const api::Pod& pod, Time queued) const override {
    return {-pod.spec->priority, queued};
  }
};

}  // namespace

PluginType PrioritySortType() {
  return {.name = "PrioritySort",
          .doc = "Orders the queue by priority, then by time spent in it.",
          .points = {Point::kQueueSort},
          .make = Make<PrioritySort>};
}

}  // namespace berth::scheduler
