#include "scheduler/plugins/scored_resource.h"

#include <algorithm>

namespace berth::scheduler {

void ScoredResource::Describe(ArgsVisitor& args) {
  args.Name({"name", "A resource."}, name, api::CheckQualifiedName);
  args.Integer({"weight", "How much it counts; 0 means 1."}, weight, {0, 100});
  weight = std::max<int64_t>(weight, 1);
}

std::vector<Load> LoadsOf(const Cycle& cycle, const std::vector<ScoredResource>& resources,
                          Requests requests) {
  const Ledger& ledger = cycle.ledger();
  std::vector<Load> loads;
  for (const auto& [name, weight] : resources) {
    const std::optional<ResourceId> id = ledger.resources().Find(name);
    if (!id || *id == resource::kPods) continue;
    Load load{ledger.Allocatable(*id), ledger.Used(*id), cycle.amounts()[*id], weight};
    if (resource::IsExtended(*id) && load.asked == 0) continue;
    if (requests == Requests::kPadded && *id == resource::kCpu) {
      load.used = ledger.Used(resource::kPaddedCpu);
      load.asked = cycle.pod().spec->padded_cpu;
    } else if (requests == Requests::kPadded && *id == resource::kMemory) {
      load.used = ledger.Used(resource::kPaddedMemory);
      load.asked = cycle.pod().spec->padded_memory;
    }
    loads.push_back(load);
  }
  return loads;
}

}  // namespace berth::scheduler
