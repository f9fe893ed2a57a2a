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
  return std::set<std::string_view>{"Upcoming", "Gathering", "WaitingForPod",
                                    "Claimed",  "Expired",   "NoLongerNeeded"}
      .contains(reason);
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
  if (after.claimed > before.claimed && after.phase != Phase::kClaimed) {
    tell("SlotClaimed", fmt::format("{} of {} slots claimed", after.claimed, after.slots.size()));
  }

  for (const api::Condition& is : after.conditions) {
    const api::Condition* was = api::FindCondition(before.conditions, is.type);
    if (is.type == "Degraded") {
      if (was == nullptr || was->message != is.message || (is.IsTrue() && !was->IsTrue()))
        tell(is.type, is.message, true);
    } else if (is.reason != "Held" && is.reason != "Shielding" &&
               (was == nullptr || was->reason != is.reason)) {
      tell(is.reason, is.message, !IsInTheNormalCourse(is.reason));
    }
  }
  return events;
}

}  // namespace berth::reservation
