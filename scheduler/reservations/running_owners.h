#pragma once

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// Has a Pool count pods that run already within its slots, so that their room is held only once.
// A slot that it had dropped comes back around the pods that claimed it. With `adopt`, any other
// owner gets a slot where it is: one that the Pool lacks, or else an idle one from elsewhere.
void TakeInRunningOwners(Cluster& cluster, const Profile& profile, Hold& hold);

}  // namespace berth::scheduler
