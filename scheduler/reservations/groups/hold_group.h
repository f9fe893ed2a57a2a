#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {

// The Reservations of one spec.group, as they are now.
//
// A group is forming until it is first held or promised. Meanwhile it has all of its slots or none,
// and every one of them gathers, so that a higher group or pod can still have that room. Once it is
// formed, each member keeps and mends its own slots.
struct HoldGroup {
  static HoldGroup Of(Cluster& cluster, const Hold& member);

  bool IsFormed() const;
  bool HasAllSlots() const;
  bool HasAnySlot() const;

  // That of its lowest and newest member. One that is like a waiting pod is as old as that pod.
  HoldRank Rank() const;

  // Why it can't try for room, if it can't: members are missing, early or at odds.
  std::optional<Hold::Problem> WhyIncomplete(Time now) const;

  // Those with devices or much else in a slot first, as they are the hardest to place.
  std::vector<Hold*> LargestFirst() const;

  api::Reservation::Group declared;
  std::vector<Hold*> members;  // By UID, without those that have expired or failed.
};

// Whether the hold is of a group that is not formed, and doesn't book its room.
bool IsForming(const Cluster& cluster, const Hold& hold);

// The groups that are forming, and have their slots.
std::vector<HoldGroup> GatheringGroups(Cluster& cluster);

// A hold is listed under its group from when it has a spec.
void EnlistInGroup(Cluster& cluster, const Hold& hold);
void StrikeFromGroup(Cluster& cluster, const Hold& hold);

// Takes a hold that has no slots out of the cluster's state.
void EraseHold(Cluster& cluster, const Hold& hold);

}  // namespace berth::scheduler
