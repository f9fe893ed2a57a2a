#pragma once

#include <string>
#include <vector>

#include "cli/model/snapshot.h"

// What stored Reservations tell of themselves and of their owners. None of it needs a right
// outside their namespace.
namespace berth::cli {

// A workload may have a hold on delete for each of its pods.
inline constexpr size_t kReservationsShown = 5;

api::Resources SlotSizeOf(const api::Reservation& reservation);

// `visible` has the ReplicaSet or Job that the pod may have.
bool IsOwnerOf(const api::Reservation& reservation, const api::ObjectMeta& pod,
               const Snapshot& visible);

// Those that any of these pods of one namespace owns. Ended ones only if there is no other.
std::vector<const api::Reservation*> ReservationsOwnedBy(const std::vector<api::ObjectMeta>& pods,
                                                         const Snapshot& visible);

// "holds 1 of its 2 slots of 3 CPUs, until 09:30"
std::string StandingOf(const api::Reservation& reservation, Time now);
// "Reservation launch, which holds …. It is not Ready (Unschedulable): …."
std::string DescribeOwned(const api::Reservation& reservation, Time now);

}  // namespace berth::cli
