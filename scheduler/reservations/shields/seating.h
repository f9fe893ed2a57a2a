#pragma once

#include <optional>
#include <set>
#include <string>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// The reason of a waiting owner whose room a pending shield asks for.
inline constexpr std::string_view kWaitingForSlot = "WaitingForSlot";

// What such an owner is told. It is also all that the next leader learns of who had which seat.
std::string SeatRemark(const Hold& hold);

// Which of a hold's waiting owners its missing slots will take.
struct Seating {
  // Those that were seated `before` keep their seats, if there are enough.
  static Seating Of(const Cluster& cluster, const Hold& hold, int64_t slots, const Seating& before);

  bool HasRoomFor(const api::Pod& pod) const {
    return largest_free_seat && largest_free_seat->Contains(pod.spec->requests);
  }

  std::set<std::string> owners;  // UIDs.
  std::optional<api::Resources> largest_free_seat;
  int64_t slots_that_owners_ask_for = 0;  // They have one that is still shown as Unschedulable.
};

// Whether the pod could be bound if only it had room, and preempts for none.
bool WaitsForRoom(const Cluster& cluster, const api::Pod& pod);

}  // namespace berth::scheduler
