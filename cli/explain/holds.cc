#include "cli/explain/holds.h"

#include <algorithm>

#include "cli/explain/phrases.h"
#include "cli/output/words.h"
#include "scheduler/reservations/hold.h"
#include "scheduler/reservations/state.h"

namespace berth::cli {
namespace {

// Has the scheduler's own Hold judge, without the slots, whose nodes we may not know.
bool AnyIsOwnerOf(const api::Reservation& reservation, std::span<const api::ObjectMeta> pods,
                  const Snapshot& visible) {
  const auto bare = std::make_shared<api::Reservation>(reservation);
  bare->status.slots.clear();
  scheduler::Cluster empty;
  scheduler::Hold hold(empty);
  hold.Observe(bare);
  return std::ranges::any_of(pods, [&](const api::ObjectMeta& pod) {
    scheduler::ControllerChain chain(pod, empty.catalog);
    if (pod.controller) chain.above = visible.WorkloadOf(pod);
    return hold.IsOwner(chain);
  });
}

std::string StandingOfBooking(const api::Reservation& it, Time now) {
  const api::Condition* booked = api::FindCondition(it.status.conditions, api::kBooked);
  if (booked != nullptr && booked->status == "False") return "is not booked, and holds nothing";
  if (booked == nullptr || !booked->IsTrue() || !it.status.booking) return "waits for its answer";
  const api::Reservation::Booking::Terms& terms = it.status.booking->terms;
  return fmt::format("has booked {} of {} from {}{}", Count(terms.count, "slot"),
                     ShowSize(terms.size), ShowMoment(terms.start, now),
                     terms.end ? " until " + ShowMoment(*terms.end, now) : "");
}

}  // namespace

api::Resources SlotSizeOf(const api::Reservation& reservation) {
  return reservation.status.size.empty() ? reservation.spec.size : reservation.status.size;
}

bool IsOwnerOf(const api::Reservation& reservation, const api::ObjectMeta& pod,
               const Snapshot& visible) {
  return AnyIsOwnerOf(reservation, {&pod, 1}, visible);
}

std::vector<const api::Reservation*> ReservationsOwnedBy(const std::vector<api::ObjectMeta>& pods,
                                                         const Snapshot& visible) {
  std::vector<const api::Reservation*> owned;
  for (const auto& it : visible.In<api::Reservation>(pods.at(0).ns)) {
    if (AnyIsOwnerOf(*it, pods, visible)) owned.push_back(it.get());
  }
  const auto has_ended = [](const api::Reservation* it) { return api::IsFinal(it->status.phase); };
  if (!std::ranges::all_of(owned, has_ended)) std::erase_if(owned, has_ended);
  return owned;
}

std::string StandingOf(const api::Reservation& it, Time now) {
  const api::Reservation::Status& status = it.status;
  if (it.spec.firm && !api::IsFinal(status.phase) && status.slots.empty())
    return StandingOfBooking(it, now);
  const api::Resources size = SlotSizeOf(it);
  const std::string slots =
      Count(it.spec.count, "slot") + (size.empty() ? "" : " of " + ShowSize(size));
  const std::string until =
      status.expires_at ? ", until " + ShowMoment(*status.expires_at, now) : "";
  switch (status.phase) {
    using enum api::Reservation::Phase;
    case kUpcoming:
      return fmt::format("starts to hold {} at {}", slots, ShowMoment(it.Start(), now));
    case kPending:
    case kHeld:
      return fmt::format("holds {} of its {}{}", status.held, slots, until);
    case kClaimed:
      return "is over: its owners have claimed every slot";
    case kExpired:
      return "has expired, and holds nothing";
    case kFailed:
      return "has failed, and holds nothing";
  }
  return "";
}

std::string DescribeOwned(const api::Reservation& it, Time now) {
  const std::string origin = it.spec.replaces ? ", in place of pod " + it.spec.replaces->name
                             : IsForAGang(it) ? ", made by Berth for the gang"
                                              : "";
  std::string text =
      fmt::format("Reservation {}{}, which {}.", it.meta.name, origin, StandingOf(it, now));
  const api::Condition* ready = api::FindCondition(it.status.conditions, "Ready");
  if (ready == nullptr) return text + " Berth has not looked at that yet.";
  if (ready->IsTrue()) return text + " That is Ready.";
  const api::Condition* overbooked = api::FindCondition(it.status.conditions, api::kOverbooked);
  if (overbooked != nullptr && ready->reason == "Upcoming")
    return AsSentence(text + " That is overbooked: " + overbooked->message);
  if (api::IsFinal(it.status.phase) || ready->reason == "Upcoming") return text;
  return AsSentence(
      fmt::format("{} That is not Ready ({}): {}", text, ready->reason, ready->message));
}

}  // namespace berth::cli
