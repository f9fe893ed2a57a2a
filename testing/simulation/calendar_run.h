#pragma once

#include "testing/simulation/simulation.h"
#include "testing/simulation/world.h"

namespace berth::scheduler::simulation {

// A quarter of an hour or so of bookings, loans and backfill, with restarts, lost nodes and steps
// of Berth's clock.
Result<> PlayCalendar(World& world, Totals& totals);

}  // namespace berth::scheduler::simulation
