#include "controllers/reservation/news.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace berth::reservation {
namespace {

using Status = api::Reservation::Status;
using Phase = api::Reservation::Phase;

// The nodes of the slots that `status` has and `other` hasn't.
std::vector<std::string> NodesOnlyIn(const Status& status, const Status& other) {
  std::set<std::pair<int64_t, std::string_view>> known;
  for (const api::Reservation::Slot& slot : other.slots) known.emplace(slot.id, slot.node);
  std::set<std::string> nodes;
  for (const api::Reservation::Slot& slot : status.slots) {
    if (!known.contains({slot.id, slot.node})) nodes.insert(slot.node);
  }
  return {nodes.begin(), nodes.end()};
}

}  // namespace

std::vector<kube::Event> NewsOf(const Status& before, const Status& after) {
  std::vector<kube::Event> news;
  const auto tell = [&](std::string reason, std::string note, bool warn = false) {
    news.push_back({.type = warn ? kube::Event::Type::kWarning : kube::Event::Type::kNormal,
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

  const api::Condition* was = api::FindCondition(before.conditions, "Ready");
  const api::Condition* is = api::FindCondition(after.conditions, "Ready");
  if (is != nullptr && !is->IsTrue() && (was == nullptr || was->reason != is->reason)) {
    tell(is->reason, is->message, after.phase != Phase::kClaimed && after.phase != Phase::kExpired);
  }
  return news;
}

}  // namespace berth::reservation
