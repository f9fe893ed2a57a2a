#include "controllers/offer/drain.h"

namespace berth::offer {

PodRemovals PlanRemovals(const std::vector<BoundPod>& pods, std::optional<Time> drain_started,
                         Time now) {
  const bool overdue = drain_started && now >= *drain_started + kEvictionPeriod;
  PodRemovals removals;
  for (const BoundPod& pod : pods) {
    if (pod.released) continue;
    // A DaemonSet would replace its pod at once. That one is collected after the Node has gone.
    const bool is_daemon = pod.meta.controller && pod.meta.controller->kind == "DaemonSet";
    const bool must_leave = drain_started && !is_daemon;
    if (pod.meta.deleted || (must_leave && overdue)) {
      removals.deletions.push_back(pod.meta);
    } else if (must_leave) {
      removals.evictions.push_back(pod.meta);
    }
  }
  removals.drained =
      overdue || (drain_started && removals.evictions.empty() && removals.deletions.empty());
  return removals;
}

}  // namespace berth::offer
