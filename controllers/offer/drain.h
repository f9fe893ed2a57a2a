#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "api/meta.h"
#include "base/clock.h"

namespace berth::offer {

// How long disruption budgets may hold up a drain.
inline constexpr Duration kEvictionPeriod = std::chrono::minutes(1);

// A pod that is bound to a virtual node.
struct BoundPod {
  static constexpr api::Kind kKind{"v1", "Pod", "pods"};

  api::ObjectMeta meta;
  bool released = false;  // Deleted with no grace left: only its finalizers keep it.
};

struct PodRemovals {
  std::vector<api::ObjectMeta> evictions;
  std::vector<api::ObjectMeta> deletions;  // Without grace: no container runs on a virtual node.
  bool drained = false;                    // The Node may go once these have been tried.
};

// A terminating pod is finished off at any time, as only its node does that. The others are evicted
// once a drain has started, and deleted once it has gone on for kEvictionPeriod.
PodRemovals PlanRemovals(const std::vector<BoundPod>& pods, std::optional<Time> drain_started,
                         Time now);

}  // namespace berth::offer
