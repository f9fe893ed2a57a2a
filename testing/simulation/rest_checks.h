#pragma once

#include "base/result.h"
#include "scheduler/engine.h"
#include "testing/simulation/world.h"

// What must hold once every event is delivered and every write has landed. A failure starts with
// its check's name.
namespace berth::scheduler::simulation {

// For any such moment at which the engine has nothing to do: no pod that plainly fits is parked.
Result<> CheckLull(const Store& store, const Engine& engine);

// Whether a pod is in back-off or on its way to a node, or a shield pod is coming or going.
bool HasLooseEnds(const Store& store, const Engine& engine);

// For when there are no loose ends either: the books add up, every slot is shielded, quotas are
// kept, and an engine that is rebuilt from the store finds nothing to do and ends in the same
// state.
Result<> CheckRest(const World& world, const Engine& engine);

}  // namespace berth::scheduler::simulation
