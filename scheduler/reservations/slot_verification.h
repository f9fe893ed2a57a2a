#pragma once

#include <string>
#include <utility>
#include <vector>

#include "scheduler/reservations/precedence.h"

// Whether the slots on a node may stay there.
namespace berth::scheduler {

// The order in which Reservations get room, and the reverse of that in which they lose it.
struct HoldRank {
  static HoldRank Of(const Hold& hold) {
    return {!hold.terms.NeverYields(), -hold.terms.priority, hold.meta().created, hold.meta().ns,
            hold.meta().uid};
  }

  bool IsOutrankedBy(const api::Pod& pod) const {
    return is_ordinary && pod.spec->priority > -negated_priority;
  }

  bool is_ordinary = true;
  int64_t negated_priority = 0;
  Time created;
  std::string ns;
  std::string uid;

  auto operator<=>(const HoldRank&) const = default;
};

// The slots on the node, by rank. Spent ones are among them while their pods run.
std::vector<std::pair<Hold*, SlotKey>> TenantsOf(Cluster& cluster, NodeIndex node);

enum class Standing { kFits, kCrowded, kBarred };

// How a slot that gathers would fare where it is, if it had its size.
Standing StandingOf(Cluster& cluster, const Profile& profile, const Hold& hold,
                    const Hold::Slot& slot);

// Cuts the slots on the node down to the room that it has, marks those that it doesn't suit, and
// gives its free room to those that are gathering. Returns the holds that need another look.
std::vector<Hold*> VerifySlotsOn(Cluster& cluster, const Profile& profile, Precedence& precedence,
                                 NodeIndex node, Time now);

// Whether the hold is a Pool whose slot gives way once one of its pods is evicted for this one. It
// would otherwise take that room back, for the next owner to be evicted in turn.
bool YieldsTo(const Cluster& cluster, const Hold& hold, const api::Pod& pod);

// Whether the node is gone, cordoned or tainted against the placement.
bool IsClosedTo(const api::Node* node, const api::Placement& placement);

// The pod of a hold on delete, while it is terminating. Otherwise null.
const Resident* DyingPredecessorOf(const Cluster& cluster, const Hold& hold);

// Whether the slot is neither spent nor about to be found so. A standby, which settles no claims,
// can tell too.
bool HoldsRoom(const Cluster& cluster, const Hold& hold, const Hold::Slot& slot);

}  // namespace berth::scheduler
