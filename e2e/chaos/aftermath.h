#pragma once

// What must come true once faults and churn have stopped. Each waits for it, and fails with what
// stays wrong.

#include "e2e/chaos/arena.h"

namespace berth::chaos {

// No pod that fits waits, every held slot has its room and its shield, the quota is kept, and the
// leader counts the pods that the API server has.
Result<> AwaitRest(Arena& arena);

// Deletes all that the churn made. Then nothing of Berth's is left in either cluster, and each node
// can be filled to the brim.
Result<> AwaitNoLeaks(Arena& arena);

}  // namespace berth::chaos
