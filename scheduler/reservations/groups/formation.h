#pragma once

#include <optional>
#include <random>
#include <vector>

#include "scheduler/reservations/groups/hold_group.h"
#include "scheduler/reservations/slot_mover.h"

// How a group comes by its room, in the reviews of its members. Each of these lists in the
// Allocation the holds that it has changed.
namespace berth::scheduler {

// Gives a forming group all of its slots, or takes away those that it has. Returns whether it had
// them already, so that the member's are for a SlotAllocator to improve.
bool FormGroup(Cluster& cluster, Hold& member, Precedence& precedence, std::minstd_rand& random,
               Time now, Allocation& allocation);

// Has the slots of a forming group held if all are ripe, and tells every member how the group
// stands.
void SettleGroup(Cluster& cluster, Hold& member, Allocation& allocation);

// What would become of these Reservations of one group, if they were made now.
struct GroupForecast {
  std::optional<Hold::Problem> problem;  // They would hold nothing.
  std::optional<Time> room_expected;
  bool would_gather = false;
};

// It displaces no group that was made before `yields_to_those_before`.
GroupForecast ForecastGroup(Cluster& cluster, const std::vector<api::Reservation>& members,
                            Time yields_to_those_before, Time now);

}  // namespace berth::scheduler
