#include "scheduler/plugins/registry.h"

#include <algorithm>
#include <vector>

// One line for each plugin. Its own file defines the function `PluginType NAMEType()`, so that a
// plugin needs no header.
#define BERTH_PLUGINS(X)             \
  X(SchedulingGates)                 \
  X(PrioritySort)                    \
  X(Reservation)                     \
  X(NodeUnschedulable)               \
  X(NodeName)                        \
  X(Offers)                          \
  X(TaintToleration)                 \
  X(NodeAffinity)                    \
  X(NodePorts)                       \
  X(NodeResourcesFit)                \
  X(NodeBandwidthFit)                \
  X(VolumeRestrictions)              \
  X(NodeVolumeLimits)                \
  X(VolumeBinding)                   \
  X(VolumeZone)                      \
  X(PodTopologySpread)               \
  X(InterPodAffinity)                \
  X(DynamicResources)                \
  X(DefaultPreemption)               \
  X(NodeResourcesBalancedAllocation) \
  X(ImageLocality)                   \
  X(Coscheduling)                    \
  X(Titus)                           \
  X(DefaultBinder)

namespace berth::scheduler {

#define BERTH_DECLARE(name) PluginType name##Type();
BERTH_PLUGINS(BERTH_DECLARE)

std::span<const PluginType> Registry() {
#define BERTH_CALL(name) name##Type(),
  static const std::vector<PluginType> kTypes = {BERTH_PLUGINS(BERTH_CALL)};
  return kTypes;
}

const PluginType* FindPluginType(std::string_view name) {
  const auto types = Registry();
  const auto found = std::ranges::find(types, name, &PluginType::name);
  return found == types.end() ? nullptr : &*found;
}

}  // namespace berth::scheduler
