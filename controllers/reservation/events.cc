#include "controllers/reservation/events.h"

#include <set>

#include "base/text.h"

namespace berth::reservation {
namespace {

using Status = api::Reservation::Status;
using Phase = api::Reservation::Phase;

// The nodes of the slots that `status` has and `other` hasn't.
std::vector<std::string> NodesOnlyIn(const Status& status, const Status& other) {
  std::set<std::pair<int64_t, std::string_view>> known;
  for (const api::Reservation::Slot& slot : other.slots) {
    if (!slot.gathering) known.emplace(slot.id, slot.node);
  }
  std::set<std::string> nodes;
  for (const api::Reservation::Slot& slot : status.slots) {
    if (!slot.gathering && !known.contains({slot.id, slot.node})) nodes.insert(slot.node);
  }
  return {nodes.begin(), nodes.end()};
}

bool IsInTheNormalCourse(std::string_view reason) {
  return std::set<std::string_view>{"Upcoming", "Gathering",      "WaitingForPod", "Claimed",
                                    "Expired",  "NoLongerNeeded", "Booked"}
      .contains(reason);
}

// The condition Booked says why a Reservation is NotBooked.
bool IsWorthTelling(const api::Condition& it) {
  return it.reason != "Held" && it.reason != "Shielding" && it.reason != "NotBooked";
}

// The nodes that a booking has moved to before its window.
std::vector<std::string> NodesRebooked(const Status& before, const Status& after) {
  if (!before.booking || !after.booking || before.booking->terms != after.booking->terms) return {};
  std::set<std::string> nodes(after.booking->nodes.begin(), after.booking->nodes.end());
  for (const std::string& node : before.booking->nodes) nodes.erase(node);
  return {nodes.begin(), nodes.end()};
}

}  // namespace

std::vector<kube::Event> EventsOf(const Status& before, const Status& after) {
  std::vector<kube::Event> events;
  const auto tell = [&](std::string reason, std::string note, bool warn = false) {
    events.push_back({.type = warn ? kube::Event::Type::kWarning : kube::Event::Type::kNormal,
                      .reason = std::move(reason),
                      .action = "Holding",
                      .note = std::move(note)});
  };

  if (const auto nodes = NodesOnlyIn(before, after); !nodes.empty() && !IsFinal(after.phase)) {
    tell("Released", "Gave up room on " + Join(nodes, ", "));
  }
  if (const auto nodes = NodesOnlyIn(after, before); !nodes.empty()) {
    tell("Held",
         fmt::format("Holding {} per slot on {}", after.size.ToString(), Join(nodes, ", ")));
  }
  if (const auto nodes = NodesRebooked(before, after); !nodes.empty()) {
    tell("Rebooked", "Booked room on " + Join(nodes, ", ") + " in place of what it lost");
  }
  if (after.claimed > before.claimed && after.phase != Phase::kClaimed) {
    tell("SlotClaimed", fmt::format("{} of {} slots claimed", after.claimed, after.slots.size()));
  }

  for (const api::Condition& is : after.conditions) {
    const api::Condition* was = api::FindCondition(before.conditions, is.type);
    if (is.type == "Degraded") {
      if (was == nullptr || was->message != is.message || (is.IsTrue() && !was->IsTrue()))
        tell(is.type, is.message, true);
    } else if (IsWorthTelling(is) && (was == nullptr || was->reason != is.reason ||
                                      (is.reason == "Booked" && was->message != is.message))) {
      tell(is.type == api::kEditRefused ? is.type : is.reason, is.message,
           !IsInTheNormalCourse(is.reason));
    }
  }
  return events;
}

}  // namespace berth::reservation
