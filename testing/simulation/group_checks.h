#pragma once

#include "testing/simulation/replica.h"
#include "testing/simulation/simulation.h"

// That groups and gangs come whole or not at all.
namespace berth::scheduler::simulation {

// Fails `verdict` if a member of a group is told that it is booked before all bookings are stored.
void WatchGroups(World& world, Result<>& verdict, Totals& totals);

// When a pod is bound without a wait, enough of its gang have a node in the leader's books.
Result<> CheckGangIsWhole(Replica& leader, const Bind& bind, Time now);

// At rest: a group that was never held has all its slots or none, and no Reservation outlives the
// wait of the gang that it was made for.
Result<> CheckGroups(const Store& store);

}  // namespace berth::scheduler::simulation
