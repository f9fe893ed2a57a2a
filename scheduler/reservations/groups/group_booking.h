#pragma once

#include <random>

#include "scheduler/reservations/groups/hold_group.h"

// Groups of firm Reservations.
namespace berth::scheduler {

// Books every member of a group that has been promised nothing, or none of them.
void BookGroup(Cluster& cluster, const HoldGroup& group, std::minstd_rand& random, Time now);

// A member has lost its booking. Unless a window has opened, so do the others.
void UnbookGroup(const HoldGroup& group);

// Tells the members whether all their bookings are stored. Returns whether that is news.
bool NoteStoredBookings(const HoldGroup& group);

}  // namespace berth::scheduler
