#include "scheduler/framework/cycle.h"

namespace berth::scheduler {
namespace {

// Cycle refuses pods with resource claims itself, so that disabling this can't get them bound.
class DynamicResources : public Plugin {
 public:
  struct Args {
    Duration filter_timeout = std::chrono::seconds(10);

    void Describe(ArgsVisitor& args) {
      args.Duration({"filterTimeout", "Has no effect."}, filter_timeout);
    }
  };

  explicit DynamicResources(Args /*args*/) {}
  Status PreFilter(Cycle& /*cycle*/) const override { return Status::SkipUnless(false); }
  bool QueueingHint(const Cycle& /*cycle*/, const Change& /*change*/) const override {
    return false;
  }
};

}  // namespace

PluginType DynamicResourcesType() {
  return {.name = "DynamicResources",
          .doc =
              "Known only so that kube-scheduler's configurations load. With or without it, a pod "
              "with resource claims stays pending and says why.",
          .points = {Point::kPreEnqueue, Point::kPreFilter, Point::kFilter, Point::kPostFilter,
                     Point::kReserve, Point::kPreBind},
          .make = Make<DynamicResources>};
}

}  // namespace berth::scheduler
