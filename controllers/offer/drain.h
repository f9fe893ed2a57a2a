#pragma once

#include <chrono>
#include <vector>

#include "api/meta.h"
#include "base/clock.h"

namespace berth::offer {

// How long disruption budgets may hold up a drain, the grace of the pods that are deleted then,
// and how long anything at all may, such as a peer that is gone.
inline constexpr Duration kEvictionPeriod = std::chrono::minutes(1);
inline constexpr std::chrono::seconds kDeletionGrace(30);
inline constexpr Duration kLongestDrain = std::chrono::minutes(2);

// A pod that is bound to a virtual node.
struct BoundPod {
  static constexpr api::Kind kKind{"v1", "Pod", "pods"};

  api::ObjectMeta meta;
  bool released = false;  // Deleted with no grace left: only its finalizers keep it.
};

struct PodRemovals {
  std::vector<api::ObjectMeta> evictions;
  std::vector<api::ObjectMeta> deletions;
  bool by_force = false;  // Without waiting for their twins.
  bool drained = false;   // The Node may go once these have been tried.
};

// Pods are evicted, later deleted and at last removed by force. Until then it is the node's
// kubelet that finishes off a terminating pod, once its twin has gone.
PodRemovals PlanRemovals(const std::vector<BoundPod>& pods, bool twins_remain, Time drain_started,
                         Time now);

}  // namespace berth::offer
