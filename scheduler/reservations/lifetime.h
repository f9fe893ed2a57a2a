#pragma once

#include "scheduler/reservations/state.h"

// When a hold ends, and when it begins again.
namespace berth::scheduler {

// Returns whether it has ended.
bool EndIfOver(Cluster& cluster, const Profile& profile, Hold& hold, Time now);

// Of a hold that has ended: whether an edit, or a policy's, has taken away the reason.
bool IsWantedAgain(const Cluster& cluster, const Hold& hold, Time now);

}  // namespace berth::scheduler
