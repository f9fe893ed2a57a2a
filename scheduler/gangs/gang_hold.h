#pragma once

#include <optional>
#include <vector>

#include "scheduler/gangs/gang.h"
#include "scheduler/reservations/groups/formation.h"

// The Reservations that gather room for a gang.
namespace berth::scheduler {

// Those of the gang's waiting pods that it needs in order to start, the smallest that will do.
// None if too few exist, or its minResources counts on pods that are yet to be made.
std::vector<PodPtr> PodsNeeded(const Gang& gang, std::vector<PodPtr> waiting);

// Leaves out a pod for each idle slot that it could claim in a user's Reservation. If that would be
// all, those slots evidently don't suit, and none is left out.
std::vector<PodPtr> WithoutThoseHeldFor(std::vector<PodPtr> pods, const Cluster& cluster);

// One group, with a member for each shape of the pods. Empty if they have too many shapes.
std::vector<api::Reservation> DraftGangHold(const std::vector<PodPtr>& pods, const Catalog& catalog,
                                            Duration ttl, Time now);

// Whether the pod that each of the holds is like still waits.
bool AreLikePodsOf(const std::vector<Hold*>& holds, const std::map<std::string, PodPtr>& waiting);

// Whether the holds have a slot of the right size for each of the pods, and no more.
bool HaveASlotForEach(const std::vector<Hold*>& holds, const std::vector<PodPtr>& needed);

// Whether all that the slots still wait for is the room of pods below this priority.
bool AwaitOnlyLesserPods(const Cluster& cluster, const std::vector<Hold*>& holds, int64_t priority);

}  // namespace berth::scheduler
