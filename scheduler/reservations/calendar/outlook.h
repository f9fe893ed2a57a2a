#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "scheduler/reservations/calendar/timeline.h"

namespace berth::scheduler {

class Hold;

// A question to the calendar: what is in use during a window, on what assumptions? The default one
// is for a pod that may stay for ever.
struct Outlook {
  // Which ends of pods it counts on.
  enum class Trust {
    kEvictions,  // Only those that Berth sees to itself.
    kAnswer,     // Also deadlines, and pods that may be evicted if there is time for their grace.
    kPromise,    // The same, where those evictions are already provided for.
  };

  // Room that Reservations which have no nodes yet are likely to take, by node.
  using Pencilled = std::map<std::string, std::vector<std::pair<Window, Amounts>>>;

  Window window;
  Trust trust = Trust::kEvictions;
  Time now;
  Time evictions_from;  // For kAnswer: when one could begin…
  Time victims_gone_by =
      kNever;  // …and when a preemption must be over, as none follows the opening.

  // Its booked and idle room is up for planning again, and its pods stay.
  const Hold* planned = nullptr;
  const Hold* lender = nullptr;  // Its booked and idle room may be borrowed.
  std::vector<const Hold*> preemptors;
  const Pencilled* pencilled = nullptr;
  const std::set<std::string>* gone = nullptr;  // UIDs of pods.

  bool with_gatherers = false;  // Slots that gather have all that they wait for.
  bool as_if_nobody_kept = false;
  bool is_in_way_of_later_bookings = false;  // Those after the window count as within it.
  bool without_reservations = false;
  bool without_other_pods = false;  // Than those in slots.
  bool without_unsettled = false;   // Pods with an end or a lender that are coming or going.

  bool operator==(const Outlook&) const = default;
};

}  // namespace berth::scheduler
