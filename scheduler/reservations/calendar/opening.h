#pragma once

#include <optional>
#include <random>

#include "scheduler/framework/cluster.h"
#include "scheduler/framework/profile.h"
#include "scheduler/reservations/hold.h"

namespace berth::scheduler {

// Whether its window has started, and a slot has yet to open.
bool IsLate(const Hold& hold, Time now);

// Does for a firm Reservation what a SlotAllocator does for others: keeps its booking whole, turns
// that into slots when the time has come, and leaves in its remarks why it isn't Ready. Returns
// when to do so again.
std::optional<Time> KeepBooking(Cluster& cluster, const Profile& profile, Hold& hold,
                                std::minstd_rand& random, Time now);

}  // namespace berth::scheduler
