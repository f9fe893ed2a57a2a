// A Hold's place in the calendar.

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/hold.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

// So that of two windows that meet, the one closes before the other opens.
constexpr Duration kClosingLead = std::chrono::milliseconds(1);

Time InWholeSeconds(Time time) { return std::chrono::floor<std::chrono::seconds>(time); }

}  // namespace

bool Hold::IsPromised() const {
  const api::Condition* booked = api::FindCondition(reservation_->status.conditions, api::kBooked);
  return booking_ && booked != nullptr && booked->IsTrue();
}

Hold::Booking::Terms Hold::Wish() const {
  const api::Reservation::Spec& stated = reservation_->spec;
  const std::optional<Time> end = WishedExpiry();
  return {.start = InWholeSeconds(stated.start_at.value_or(meta().created)),
          .end = end ? std::optional(InWholeSeconds(*end)) : std::nullopt,
          .at_end = stated.at_end,
          .count = stated.count,
          .size = (defaulted_ ? *defaulted_ : stated).size,
          .placement = stated.placement,
          .spread_by = stated.spread_by,
          .pack_by = stated.pack_by};
}

// A policy cuts no window short that a firm Reservation states: it refuses that.
std::optional<Time> Hold::WishedExpiry() const {
  const api::Reservation::Spec& stated = reservation_->spec;
  const std::optional<Time> own = stated.replaces ? deadline_ : reservation_->Expiry();
  if (!terms.max_lifetime || (stated.firm && (stated.ttl || stated.expires_at))) return own;
  const Time start = stated.firm ? stated.start_at.value_or(meta().created) : reservation_->Start();
  return Earliest(own, start + *terms.max_lifetime);
}

std::optional<Time> Hold::Expiry() const {
  if (booking_) return booking_->terms.end;
  return reservation_->spec.firm ? WishedExpiry() : Earliest(WishedExpiry(), ends_at_);
}

Time Hold::Start() const {
  return booking_ ? booking_->terms.start - kOpening : reservation_->Start();
}

std::optional<Time> Hold::Close() const {
  const bool evicts = ends_at_ && (booking_ || !reservation_->spec.firm);
  return evicts ? Earliest(Expiry(), *ends_at_ - kOpening - kClosingLead) : Expiry();
}

bool Hold::IsClosingFor(const api::Pod& pod, Time now) const {
  return ends_at_ && now >= EvictionFor(*ends_at_, pod);
}

bool Hold::HasASuccessorBooked(const std::string& node) const {
  return ends_at_ && !calendar_.PageOf(node).bookings.empty();
}

api::Resources Hold::LentOf(const Slot& slot, bool with_unsettled) const {
  if (!calendar_.PageOf(slot.node).HasBorrowers()) return {};
  const auto lent_in = [&](const Forecast& forecast) {
    const Amounts* lent = api::Find(forecast.lent_of_slots, KeyOf(slot));
    return lent != nullptr ? RequestsOf(*lent, ledger_.resources()) : api::Resources();
  };
  const NodeIndex node = RoomOf(slot).node;
  return with_unsettled ? lent_in(calendar_.LoansOn(node))
                        : lent_in(calendar_.ForecastOf(node, {.without_unsettled = true}));
}

api::Resources Hold::Lent() const {
  if (!calendar_.HasBorrowers()) return {};
  api::Resources lent;
  for (const Slot& slot : UnspentSlots()) lent += LentOf(slot);
  if (!booking_) return lent;
  for (const std::string& name : std::set(booking_->nodes.begin(), booking_->nodes.end())) {
    const std::optional<NodeIndex> node = ledger_.nodes().Find(name);
    if (!node || !calendar_.PageOf(name).HasBorrowers()) continue;
    if (const Amounts* booked = api::Find(calendar_.LoansOn(*node).lent_of_bookings, meta().uid))
      lent += RequestsOf(*booked, ledger_.resources());
  }
  return lent;
}

void Hold::Book(std::optional<Booking> booking) {
  if (booking == booking_) return;
  std::set<std::string> nodes;
  for (const std::optional<Booking>* it : {&booking, &booking_}) {
    if (*it) nodes.insert((*it)->nodes.begin(), (*it)->nodes.end());
  }
  calendar_.Unbook(*this);
  booking_ = std::move(booking);
  terms.is_booked = booking_.has_value();
  ApplyDefaults();
  if (booking_) {
    const bool evicts = booking_->terms.at_end == api::Reservation::AtEnd::kEvict;
    SetEnd(evicts ? booking_->terms.end : std::nullopt);
    calendar_.Book(*this);
  }
  for (const std::string& node : nodes) Announce(Change::Kind::kRoomFreed, node);
}

void Hold::SetEnd(std::optional<Time> ends_at) {
  if (std::exchange(ends_at_, ends_at) == ends_at) return;
  end_set_at_ = reviewed_at;
  calendar_.Enter(*this);
  for (const SlotKey& key : ledger_.RoomsOf(meta().uid)) {
    Announce(Change::Kind::kRoomFreed, key.node);
    Announce(Change::Kind::kSlotOpened, key.node);
  }
}

}  // namespace berth::scheduler
