#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include <boost/container/flat_map.hpp>

#include "scheduler/framework/cluster.h"
#include "scheduler/reservations/calendar/ends.h"
#include "scheduler/reservations/calendar/outlook.h"

namespace berth::scheduler {

// A pod that may leave at a known time, or that is in a slot.
struct Transient {
  const Resident* resident = nullptr;
  const Hold* hold = nullptr;  // Of its slot, if that Reservation exists.
  Stay stay;

  // By when Berth has it gone.
  std::optional<Time> EnforcedEnd() const;

  // That, or what its deadline or its deletion says if that is sooner.
  std::optional<Time> KnownEnd(const Catalog& catalog) const;

  // Whether it has claimed a slot of a booked window that lasts beyond that time.
  bool IsBookedAt(Time time) const;

  // From when nobody counts on that any more.
  std::optional<Time> OverdueAt(const Catalog& catalog) const;
};

// All on one node that comes or goes at a known time. Slots are here as their holds have them,
// whatever a WhatIf supposes.
struct Page {
  struct Slot {
    const Hold* hold = nullptr;
    Amounts held;
    Amounts goal;
  };

  // The slots of one hold that have yet to open.
  struct Booking {
    const Hold* hold = nullptr;
    Window window;  // The hold's, so that a question about another time needn't visit that.
    Amounts each;
    int64_t count = 0;
  };

  bool empty() const { return slots.empty() && bookings.empty() && pods.empty(); }
  bool HasBorrowers() const;
  const Hold* FindHold(const std::string& uid) const;  // Null unless it has room here.

  std::map<SlotKey, Slot> slots;
  boost::container::flat_map<std::string, Booking> bookings;  // By the UID of the hold.
  std::vector<Transient> pods;
};

// How a node's use will differ from its pods and idle slots of today.
//
// A borrower and the room that it borrows are one use, so that room is credited for as long as both
// are there.
struct Forecast {
  static Forecast Of(const Cluster& cluster, NodeIndex node, const Page& page,
                     const Outlook& outlook);

  Timeline timeline;
  Amounts idle;        // Of the slots.
  Amounts uncredited;  // What borrowers take today beyond the slots of their lenders.
  std::map<SlotKey, Amounts> lent_of_slots;
  std::map<std::string, Amounts> lent_of_bookings;
};

// The window that the hold's booking has its room for.
Window BookedWindowOf(const Hold& hold);

// With all that the page's bookings in that window count on.
Outlook PromisedOutlook(const Page& page, Window window, Time now);

// When the pod is gone. kNever if it stays.
Time EndOf(const Transient& pod, const Catalog& catalog, const Outlook& outlook);

}  // namespace berth::scheduler
