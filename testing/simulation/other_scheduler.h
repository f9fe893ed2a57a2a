#pragma once

#include "testing/simulation/replica.h"
#include "testing/simulation/simulation.h"

namespace berth::scheduler::simulation {

// Tries one of the stock scheduler's pods on one node. It sees pods and shields, but neither
// markers nor what Berth is about to bind. Its Binding passes the guard of `replica`, unless that
// is null because the call is lost. Fails if the guard was wrong to admit it.
Result<> RunOtherScheduler(World& world, Replica* replica, Totals& totals);

// It evicts nobody, so its nominations would otherwise stand for ever.
void WithdrawOtherNominations(Store& store);

}  // namespace berth::scheduler::simulation
