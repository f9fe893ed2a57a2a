#pragma once

#include <string>
#include <vector>

#include "scheduler/insight/capacity.h"
#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// So that no plugin asks to wait for a watch that lags.
inline constexpr Attempt kLateAttempt{.number = 100};

// The idle room that one Reservation keeps on a node, or has booked there.
struct Holding {
  std::string reservation;  // namespace/name
  int64_t amount = 0;
  std::optional<Time> until;
  std::optional<Time> from;  // Only of a booking.
};

struct Shortage {
  ResourceId id = 0;
  std::string resource;  // As in a slot's size.
  int64_t wanted = 0;
  Usage usage;
  std::vector<Holding> holdings;  // Slots, the largest first, and then bookings by their start.
};

// What stands between a pod and a node. The scheduler stops at the first plugin that objects,
// so `reasons` may not mention all the rest.
struct Obstacles {
  NodeIndex row = 0;
  std::string node;
  std::vector<std::string> reasons;  // In the scheduler's words; none if the pod fits.
  std::vector<Shortage> shortages;
  std::vector<api::Taint> taints;  // That repel the pod, a cordon's apart.
  api::StringMap missing_labels;   // Of its nodeSelector.
  bool cordoned = false;

  // How far the pod is from fitting: one for each obstacle, and a fraction for a shortage's size.
  double Distance() const;
};

// After the cycle's PreFilter. A slot that the pod owns on the node counts as free room.
Obstacles ObstaclesOn(Cycle& cycle, NodeIndex node);

}  // namespace berth::scheduler
