#pragma once

#include "scheduler/framework/cluster.h"

namespace berth::scheduler {

// How likely a node is to free up the room for a slot, by the pods that would have to end. The
// lowest is the best.
struct Prospect {
  enum class Ending { kInTime, kSomeTime, kOnlyIfDeleted };

  // Pods that are known to end after `horizon` are no better than those that may. `own` is the
  // slot's room, if it gathers there already.
  static Prospect On(const Cluster& cluster, NodeIndex node, const Amounts& wanted, Time horizon,
                     const Room* own);

  Ending ending = Ending::kInTime;
  Time when;         // If that is in time.
  int64_t lack = 0;  // Now, in thousandths of the slot, summed over resources.

  auto operator<=>(const Prospect&) const = default;
};

}  // namespace berth::scheduler
