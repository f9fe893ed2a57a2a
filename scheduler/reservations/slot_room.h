#pragma once

#include <optional>
#include <vector>

#include "scheduler/reservations/state.h"

// How much room a slot can have on its node, whether or not that node suits it.
namespace berth::scheduler {

// Whether the pod is a DaemonSet's, or one that could preempt a shield.
bool GoesBeforeAnySlot(const Nomination& nomination);

// What is free beside such pods. It may be negative.
int64_t SpareOn(const Cluster& cluster, NodeIndex node, ResourceId id);

// Whether the node would have the room if it were empty.
bool IsLargeEnough(const Cluster& cluster, NodeIndex node, const api::Resources& size);

bool HasRoomToBe(Cluster& cluster, const Profile& profile, const Hold& hold, const Hold::Slot& slot,
                 const api::Resources& size);

// As much of `size` as the slot can be. Nothing if it lacks something that a slot can't have a part
// of, such as bandwidth or its place for a pod.
std::optional<api::Resources> PartThatFits(Cluster& cluster, const Profile& profile,
                                           const Hold& hold, const Hold::Slot& slot,
                                           const api::Resources& size);

// If the node is overfull, or short of `for_bookings`, because the hold's pods take more than their
// slots, its other slots there give up the difference. Returns whether any did.
bool LendToOwnPods(const Ledger& ledger, Hold& hold, NodeIndex node, Amounts for_bookings);

// The hold's other slots on the node that have idle room, and that no pod is about to spend.
std::vector<const Hold::Slot*> LendersBeside(const Ledger& ledger, const Hold& hold, NodeIndex node,
                                             std::optional<int64_t> borrower = {});

}  // namespace berth::scheduler
