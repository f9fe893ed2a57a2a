#include "controllers/offer/drain.h"

namespace berth::offer {

PodRemovals PlanRemovals(const std::vector<BoundPod>& pods, bool twins_remain, Time drain_started,
                         Time now) {
  PodRemovals removals{.by_force = now >= drain_started + kLongestDrain};
  const bool budgets_count = now < drain_started + kEvictionPeriod;
  bool pods_remain = false;
  for (const BoundPod& pod : pods) {
    // A DaemonSet would replace its pod at once. That one is collected after the Node has gone.
    if (pod.released || (pod.meta.controller && pod.meta.controller->kind == "DaemonSet")) continue;
    pods_remain = true;
    if (pod.meta.deleted && !removals.by_force) continue;
    (budgets_count ? removals.evictions : removals.deletions).push_back(pod.meta);
  }
  removals.drained = removals.by_force || (!pods_remain && !twins_remain);
  return removals;
}

}  // namespace berth::offer
