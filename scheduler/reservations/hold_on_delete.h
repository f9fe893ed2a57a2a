#pragma once

#include <optional>

#include "scheduler/reservations/state.h"

// Hold on delete: when a deleted pod's room is kept for its replacement, and for how long.
namespace berth::scheduler {

// A standby remembers deletions for this long, in case the leader died before it could act.
inline constexpr Duration kDepartureMemory = std::chrono::minutes(1);

// The pod, with the workload that would replace it.
api::Reservation::Predecessor PredecessorFor(const api::Pod& pod, const Catalog& catalog);

// Whether a pod is to come in place of this one, and has no node yet.
bool IsReplacementDue(const Cluster& cluster, const std::string& ns,
                      const api::Reservation::Predecessor& pod);

// Whether the pod, or its workload, is annotated for a hold that Berth could give.
bool AsksForAHold(const Cluster& cluster, const api::Pod& pod);

// The Reservation that keeps the room of a pod that has just turned terminating, if one should.
// Fails if the pod asks for a hold that it can't have.
Result<ReservationPtr> HoldForReplacement(const Cluster& cluster, const api::Pod& pod, Time now);

// Null if none has been made.
const Hold* HoldInPlaceOf(const Cluster& cluster, const api::ObjectMeta& pod);

// What that Reservation goes by until the API server has given it a UID.
inline std::string ProvisionalUid(const std::string& pod_uid) { return "provisional-" + pod_uid; }

// Berth deletes only its own holds on delete, once they are over.
bool IsDueForDeletion(const api::Reservation& reservation);

bool IsUnclaimed(const Hold& hold);

// Whether its workload says how many pods it wants, so that IsSuperfluous can tell.
bool KnowsItsReplicas(const Hold& hold);

// Whether no replacement is left to claim this hold on delete.
bool IsSuperfluous(const Cluster& cluster, const Hold& hold);

// Whether its slot could never be whole on a node that is open to the replacement. What it gathered
// there would only keep that pod out.
bool IsBarredFromItsNode(Cluster& cluster, const Profile& profile, const Hold& hold);

// Whether the replacement could come now, so that the hold's time runs.
bool IsClockRunning(const Cluster& cluster, const Hold& hold);

}  // namespace berth::scheduler
