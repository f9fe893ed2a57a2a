#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "scheduler/framework/profile.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/hold.h"

namespace berth::scheduler {

// Nodes for a hold's slots, for the length of a window. Slots that have pods in them stay where
// they are, and aren't listed.
struct WindowPlan {
  bool IsWhole() const { return lacking == 0 && clash.empty(); }

  std::vector<std::string> nodes;
  int64_t lacking = 0;
  std::string rejections;
  std::string clash;  // A node on which a slot that is in use can't stay for that long.
};

// For slots of the hold's spec(), which is `outlook.planned`. It prefers the nodes that the hold
// has, and then those on which it takes the least from pods that would stay for ever.
WindowPlan PlanWindow(Cluster& cluster, const Profile& profile, const Outlook& outlook,
                      std::minstd_rand& random);

// A node with bookings on which the hold's slots and pods can't stay for all of the window.
std::optional<std::string> FindClash(Cluster& cluster, const Hold& hold, Window window, Time now);

// The nodes of its idle slots and of its booking, one for each slot.
std::vector<std::string> MovableNodesOf(const Hold& hold);

// How many slots it needs beside those that are in use or spent.
int64_t CountMovable(const Hold& hold, int64_t count);

}  // namespace berth::scheduler
