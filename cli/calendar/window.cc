#include "cli/calendar/window.h"

#include <algorithm>

#include "api/reservation_schedule.h"

namespace berth::cli {
namespace {

api::Resources SizeOfSlots(const api::Resources& size, int64_t slots) {
  api::Resources total;
  slots = std::clamp<int64_t>(slots, 0, api::Reservation::kMaxCount);  // Lest it overflow.
  for (const auto& [resource, amount] : size) total.Set(resource, amount * slots);
  return total;
}

// As the spec asks for it.
Window WishFor(int64_t slots, const api::Reservation& it) {
  const std::optional<api::OwnerReference>& maker = it.meta.controller;
  const bool is_scheduled = maker && maker->kind == api::ReservationSchedule::kKind.name;
  // After an edit that was refused, the status is about the booking and not the spec.
  const bool goes_by_spec = it.status.booking || !it.status.expires_at;
  return {.ns = it.meta.ns,
          .name = it.meta.name,
          .schedule = is_scheduled ? maker->name : "",
          // A booking needs no lead time.
          .start = it.spec.firm ? it.spec.start_at.value_or(it.meta.created) : it.Start(),
          .end = goes_by_spec ? it.Expiry() : it.status.expires_at,
          .evicts = it.spec.at_end == api::Reservation::AtEnd::kEvict,
          .slots = slots,
          .amounts = SizeOfSlots(it.spec.size.empty() ? it.status.size : it.spec.size, slots),
          .lends = it.spec.lend.has_value()};
}

Window WindowOfSlots(const api::Reservation& it) {
  Window window = WishFor(0, it);
  window.state = Window::State::kHeld;
  window.end = it.status.expires_at;
  window.evicts = it.status.ends_at.has_value();
  window.lent = it.status.lent;
  for (const api::Reservation::Slot& slot : it.status.slots) {
    if (slot.gathering) continue;
    ++window.slots;
    ++window.slots_by_node[slot.node];
    window.amounts += slot.size;
  }
  return window;
}

Window WindowOfBooking(const api::Reservation& it) {
  const auto& [terms, nodes] = *it.status.booking;
  Window window = WindowOfSlots(it);
  window.state = Window::State::kBooked;
  window.start = terms.start;
  window.end = terms.end;
  window.evicts = terms.at_end == api::Reservation::AtEnd::kEvict;
  window.slots = terms.count;
  window.amounts = SizeOfSlots(terms.size, terms.count);
  for (const std::string& node : nodes) ++window.slots_by_node[node];
  return window;
}

Window WindowOfWish(int64_t slots, const api::Reservation& it) {
  Window window = WishFor(slots, it);
  const bool is_upcoming = it.status.phase == api::Reservation::Phase::kUpcoming;
  if (is_upcoming && !it.spec.firm) window.state = Window::State::kUpcoming;
  for (const api::Condition& condition : it.status.conditions) {
    const bool is_refusal = condition.type == api::kBooked
                                ? condition.status == "False"
                                : condition.type == api::kEditRefused && condition.IsTrue();
    if (!is_refusal && !(condition.type == api::kOverbooked && condition.IsTrue())) continue;
    window.state = is_refusal ? Window::State::kNotBooked : Window::State::kOverbooked;
    window.why_refused = condition.message;
    window.earliest_start = it.status.earliest_start;
  }
  return window;
}

}  // namespace

std::vector<Window> WindowsOf(const api::Reservation& reservation) {
  const api::Reservation::Status& status = reservation.status;
  const auto holds = [&](std::string_view type) {
    const api::Condition* condition = api::FindCondition(status.conditions, type);
    return condition != nullptr && condition->IsTrue();
  };
  // Pods that spent every slot still have the room until a known end.
  const bool is_in_use = status.phase == api::Reservation::Phase::kClaimed && status.ends_at;
  if (api::IsFinal(status.phase) && !is_in_use) return {};

  std::vector<Window> windows;
  int64_t lacking = reservation.spec.count;
  if (status.booking && holds(api::kBooked)) {
    windows.push_back(WindowOfBooking(reservation));
    if (!holds(api::kEditRefused)) lacking = 0;
  } else if (Window held = WindowOfSlots(reservation); held.slots > 0) {
    lacking -= held.slots;
    windows.push_back(std::move(held));
  }
  if (lacking > 0 && !is_in_use) windows.push_back(WindowOfWish(lacking, reservation));
  return windows;
}

}  // namespace berth::cli
