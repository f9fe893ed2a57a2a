#pragma once

#include <optional>

#include "scheduler/framework/cluster.h"

// Hold on delete: when a deleted pod's room is kept for its replacement, and for how long.
namespace berth::scheduler {

// The Reservation that keeps the room of a pod that has just turned terminating, if one should.
// Fails if the pod asks for a hold that it can't have.
Result<ReservationPtr> HoldForReplacement(const Cluster& cluster, const api::Pod& pod, bool is_ours,
                                          Time now);

// What that Reservation goes by until the API server has given it a UID.
inline std::string ProvisionalUid(const std::string& pod_uid) { return "provisional-" + pod_uid; }

bool IsUnclaimed(const Hold& hold);

// Whether its workload says how many pods it wants, so that IsSuperfluous can tell.
bool KnowsItsReplicas(const Hold& hold);

// Whether no replacement is left to claim this hold on delete.
bool IsSuperfluous(const Cluster& cluster, const Hold& hold);

// Whether the replacement could come now, so that the hold's time runs.
bool IsClockRunning(const Cluster& cluster, const Hold& hold);

}  // namespace berth::scheduler
