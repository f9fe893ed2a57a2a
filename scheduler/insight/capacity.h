#pragma once

#include <map>
#include <string>
#include <vector>

#include "scheduler/framework/profile.h"
#include "scheduler/reservations/state.h"

// Where a cluster's room has gone. Resources are named as in a slot's size.
namespace berth::scheduler {

struct Usage {
  int64_t total = 0;
  int64_t used = 0;    // By pods, in slots or not.
  int64_t held = 0;    // The idle part of slots, or the shield pods that stand in for them.
  int64_t free = 0;    // Never negative, though another scheduler may overfill a node.
  int64_t booked = 0;  // What else stands empty, for windows that have yet to open.
  int64_t lent = 0;    // The part of `used` that borrowers have.

  Usage& operator+=(const Usage& other);
  bool operator==(const Usage&) const = default;
};

using UsageByResource = std::map<std::string, Usage, std::less<>>;

// A ledger has shield pods among its pods only if it shows a cluster whose Berth is down.
bool IsShieldPod(const Resident& resident);

// Of such a pod: "namespace/name", or api::ShieldPod::kCalendar.
std::string_view ReservationShownBy(const Resident& shield_pod);

// Nothing for a column that only serves scores.
std::optional<std::string> SizeName(const Ledger& ledger, ResourceId id);

// `profile` says what bandwidth a node has.
Usage UsageOf(const Cluster& cluster, const Profile& profile, NodeIndex node, ResourceId id);
// Of all that the node has, or that is taken on it.
UsageByResource UsageOf(const Cluster& cluster, const Profile& profile, NodeIndex node);

// The slots of one Reservation on one node that an owner could claim now.
struct FreeSlots {
  std::string node;
  const Hold* hold = nullptr;
  int64_t count = 0;
};

// Those that a pod annotated with this placeholder owns, sorted by node.
std::vector<FreeSlots> FreeSlotsFor(const Cluster& cluster, const std::string& placeholder);

}  // namespace berth::scheduler
