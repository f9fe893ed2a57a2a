#include <algorithm>

#include "api/codec/device_class.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/framework/watch.h"

namespace berth::scheduler {
namespace {

bool AsksForExtendedResources(const Cycle& cycle) {
  return std::ranges::any_of(cycle.amounts(),
                             [](Amounts::Entry it) { return resource::IsExtended(it.id); });
}

struct ClassRequest {
  ResourceId id;
  std::string device_class;
};

std::vector<ClassRequest> RequestsOfDeviceClasses(const Cycle& cycle) {
  const auto classes = api::CollectDeviceClasses(cycle.catalog().All<api::DeviceClass>());
  std::vector<ClassRequest> requests;
  for (const auto [id, amount] : cycle.amounts()) {
    if (!resource::IsExtended(id)) continue;
    if (auto name = api::DeviceClassFor(cycle.ledger().resources().Name(id), classes))
      requests.push_back({id, std::move(*name)});
  }
  return requests;
}

// Cycle refuses pods with resource claims itself, so that disabling this can't get them bound.
class DynamicResources : public Plugin {
 public:
  struct Args {
    Duration filter_timeout = std::chrono::seconds(10);
    Duration binding_timeout = std::chrono::minutes(10);

    void Describe(ArgsVisitor& args) {
      args.Duration({"filterTimeout", "Has no effect."}, filter_timeout);
      args.Duration({"bindingTimeout", "Has no effect."}, binding_timeout);
    }
  };

  explicit DynamicResources(Args /*args*/) {}

  Status PreFilter(Cycle& cycle) const override {
    return Status::SkipUnless(AsksForExtendedResources(cycle));
  }

  // A node that lists the resource has it from a device plugin, as kube-scheduler also assumes.
  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    for (const ClassRequest& it : cycle.Once([&] { return RequestsOfDeviceClasses(cycle); })) {
      const Ledger::Column allocatable = cycle.ledger().Allocatable(it.id);
      feasible_nodes.Reject(
          fmt::format("node(s) had no {}, and Berth cannot allocate it from DeviceClass {}",
                      cycle.ledger().resources().Name(it.id), it.device_class),
          Cure::kNone, [=](NodeIndex node) { return allocatable[node] == 0; });
    }
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    if (!AsksForExtendedResources(cycle)) return false;
    return change.lookup == api::DeviceClass::kKind.name ||
           (change.kind == Change::Kind::kNodeChanged && !RequestsOfDeviceClasses(cycle).empty());
  }
};

}  // namespace

PluginType DynamicResourcesType() {
  return {.name = "DynamicResources",
          .doc =
              "Allocates no devices. It rejects nodes that could have an extended resource only "
              "from a DeviceClass, and says so. With or without it, a pod with resource claims "
              "stays pending and says why.",
          .points = {Point::kPreEnqueue, Point::kPreFilter, Point::kFilter, Point::kPostFilter,
                     Point::kReserve, Point::kPreBind},
          .make = Make<DynamicResources>,
          .watches = WatchesOf<api::DeviceClass>()};
}

}  // namespace berth::scheduler
