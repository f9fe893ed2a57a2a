#include "scheduler/reservations/calendar/page.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/daemons.h"
#include "scheduler/reservations/hold.h"

namespace berth::scheduler {
namespace {

using Trust = Outlook::Trust;

constexpr Window kAlways;

// A slot's place for a pod is its shield's, and is never lent.
Amounts Lendable(Amounts room) {
  room.Add(resource::kPods, -room[resource::kPods]);
  return room;
}

std::optional<Time> OwnEndOf(const api::Pod& pod, const Catalog& catalog) {
  std::optional<Time> end;
  if (const std::optional<Time> deadline = DeadlineOf(pod, catalog)) end = EndAfter(*deadline, pod);
  return pod.meta.deleted ? Earliest(end, *pod.meta.deleted + kOpening) : end;
}

// An edit may put a pod's end before this, and the watch shows its eviction only later.
Time EndOfGrace(const Transient& it) {
  const api::Pod& pod = *it.resident->pod;
  if (pod.meta.deleted) return *pod.meta.deleted + kOpening;
  return it.hold != nullptr ? it.hold->end_set_at() + pod.spec->grace + kOpening : Time::min();
}

bool MayPreempt(const Hold& hold, const Transient& it, const Catalog& catalog,
                const Outlook& outlook) {
  const api::Pod& pod = *it.resident->pod;
  return pod.spec->priority < hold.terms.priority && !IsADaemon(pod) &&
         !it.IsBookedAt(outlook.now) && !hold.IsOwner(ControllerChain(pod.meta, catalog));
}

// By when it would be gone, if it may be evicted to make room.
Time EndIfEvicted(const Transient& it, const Catalog& catalog, const Outlook& outlook) {
  const api::Pod& pod = *it.resident->pod;
  const bool is_answer = outlook.trust == Trust::kAnswer;
  const Time soonest = is_answer ? EndAfter(outlook.evictions_from, pod) : outlook.now;
  if (it.stay.IsBorrowed() || (pod.preempted && !is_answer)) return soonest;
  Time end = kNever;
  for (const Hold* hold : outlook.preemptors) {
    if (soonest > outlook.victims_gone_by || !MayPreempt(*hold, it, catalog, outlook)) continue;
    end = std::min(end, is_answer ? soonest : BookedWindowOf(*hold).from);
  }
  return end;
}

class Forecaster {
 public:
  Forecaster(const Cluster& cluster, const Page& page, const Outlook& outlook)
      : cluster_(cluster), page_(page), outlook_(outlook) {}

  Forecast Run(NodeIndex node) && {
    for (const auto& [key, slot] : page_.slots) AddSlot(key, slot);
    for (const Page::Booking& booking : page_.bookings | std::views::values) AddBooking(booking);
    for (const Transient& pod : page_.pods) AddPod(pod);
    if (outlook_.without_other_pods || outlook_.gone != nullptr || !outlook_.preemptors.empty())
      AddLastingPods(node);
    if (outlook_.pencilled != nullptr && !outlook_.without_reservations) AddPencilled(node);
    if (outlook_.is_in_way_of_later_bookings)
      forecast_.timeline.Add({.from = outlook_.window.until - Duration(1)}, later_bookings_.Peak());
    return std::move(forecast_);
  }

 private:
  // Room that a hold's borrowers may count as theirs.
  struct Credit {
    const Hold* hold;
    Window window;
    Amounts left;
    const SlotKey* slot = nullptr;
  };

  bool IsLeftOut(const Hold* hold) const {
    return hold == outlook_.planned || outlook_.without_reservations;
  }

  Time EndOfRoom(const Hold& hold) const {
    return (outlook_.as_if_nobody_kept ? hold.Expiry() : hold.ends_at()).value_or(kNever);
  }

  void AddSlot(const SlotKey& key, const Page::Slot& slot) {
    const Room* room = cluster_.ledger.FindRoom(key);
    Amounts idle = room != nullptr ? slot.held.Without(room->claimed) : slot.held;
    forecast_.idle.Add(idle);
    if (IsLeftOut(slot.hold)) return forecast_.timeline.Add(kAlways, idle, -1);

    const Window window{.until = EndOfRoom(*slot.hold)};
    forecast_.timeline.Add({.from = window.until}, idle, -1);
    if (slot.goal.empty()) return Lend({slot.hold, window, std::move(idle), &key});
    if (outlook_.with_gatherers) forecast_.timeline.Add(window, slot.goal.Without(slot.held));
  }

  void AddBooking(const Page::Booking& booking) {
    const bool matters = booking.window.Overlaps(outlook_.window) || has_borrowers_ ||
                         outlook_.is_in_way_of_later_bookings;
    if (!matters || IsLeftOut(booking.hold)) return;
    const Window window{booking.hold->booking()->terms.start, EndOfRoom(*booking.hold)};
    forecast_.timeline.Add(window, booking.each, booking.count);
    if (outlook_.is_in_way_of_later_bookings && window.from >= outlook_.window.until)
      later_bookings_.Add(window, booking.each, booking.count);
    if (booking.hold != outlook_.lender && !has_borrowers_) return;
    Amounts all;
    all.Add(booking.each, booking.count);
    Lend({booking.hold, window, std::move(all)});
  }

  void Lend(Credit room) {
    room.left = Lendable(std::move(room.left));
    if (room.hold == outlook_.lender) return forecast_.timeline.Add(room.window, room.left, -1);
    if (has_borrowers_) credits_.push_back(std::move(room));
  }

  bool IsLeftOut(const Transient& it, bool is_in_a_slot) const {
    const api::Pod& pod = *it.resident->pod;
    if (outlook_.gone != nullptr && outlook_.gone->contains(pod.meta.uid)) return true;
    if (it.hold != nullptr && it.hold != outlook_.planned && outlook_.without_reservations)
      return true;
    if (it.hold == nullptr && outlook_.without_other_pods) return true;
    if (outlook_.planned != nullptr && it.stay.lender == outlook_.planned->meta().uid) return true;
    const bool is_unsettled = pod.node_name.empty() || pod.meta.deleted;
    return outlook_.without_unsettled && is_unsettled && !is_in_a_slot &&
           (it.stay.IsBorrowed() || it.EnforcedEnd());
  }

  void AddPod(const Transient& pod) {
    const Amounts& amounts = pod.resident->amounts;
    const bool is_in_a_slot = pod.hold != nullptr && page_.slots.contains(*pod.resident->slot);
    if (IsLeftOut(pod, is_in_a_slot)) return forecast_.timeline.Add(kAlways, amounts, -1);

    Time end = EndOf(pod, cluster_.catalog, outlook_);
    // What it leaves goes back to the slot.
    if (is_in_a_slot)
      end = pod.hold == outlook_.planned ? kNever : std::max(end, EndOfRoom(*pod.hold));
    forecast_.timeline.Add({.from = end}, amounts, -1);
    if (pod.stay.IsBorrowed()) AddLoan(pod, end);
  }

  void AddLoan(const Transient& borrower, Time end) {
    Amounts owed = borrower.resident->amounts;
    forecast_.uncredited.Add(owed);
    for (Credit& credit : credits_) {
      if (credit.hold->meta().uid != borrower.stay.lender) continue;
      const Amounts lent = Min(owed, credit.left);
      forecast_.timeline.Add({credit.window.from, std::min(end, credit.window.until)}, lent, -1);
      (credit.slot != nullptr ? forecast_.lent_of_slots[*credit.slot]
                              : forecast_.lent_of_bookings[borrower.stay.lender])
          .Add(lent);
      if (credit.slot != nullptr) forecast_.uncredited.Add(lent, -1);
      credit.left.Add(lent, -1);
      owed.Add(lent, -1);
    }
  }

  void AddLastingPods(NodeIndex node) {
    for (const Resident* it : cluster_.ledger.PodsOn(node)) {
      if (std::ranges::count(page_.pods, it, &Transient::resident) == 0) AddPod({it});
    }
  }

  void AddPencilled(NodeIndex node) {
    const auto* spans = api::Find(*outlook_.pencilled, cluster_.nodes().Name(node));
    if (spans == nullptr) return;
    for (const auto& [window, amounts] : *spans) forecast_.timeline.Add(window, amounts);
  }

  const Cluster& cluster_;
  const Page& page_;
  const Outlook& outlook_;
  const bool has_borrowers_ = page_.HasBorrowers();
  Forecast forecast_{Timeline(outlook_.window)};
  Timeline later_bookings_;
  std::vector<Credit> credits_;
};

}  // namespace

std::optional<Time> Transient::EnforcedEnd() const {
  return hold != nullptr ? hold->ends_at() : stay.until;
}

std::optional<Time> Transient::KnownEnd(const Catalog& catalog) const {
  return Earliest(EnforcedEnd(), OwnEndOf(*resident->pod, catalog));
}

bool Transient::IsBookedAt(Time time) const {
  return hold != nullptr && hold->booking() && hold->Expiry().value_or(kNever) > time;
}

// An edit may put a pod's end in the past, but Berth then evicts it.
std::optional<Time> Transient::OverdueAt(const Catalog& catalog) const {
  const api::Pod& pod = *resident->pod;
  if (pod.meta.deleted) return *pod.meta.deleted + kOverdue;
  const std::optional<Time> end = OwnEndOf(pod, catalog);
  return end && !EnforcedEnd() && !stay.IsBorrowed() ? std::optional(*end + kOverdue)
                                                     : std::nullopt;
}

bool Page::HasBorrowers() const {
  return std::ranges::any_of(pods, &Stay::IsBorrowed, &Transient::stay);
}

const Hold* Page::FindHold(const std::string& uid) const {
  if (const Booking* booking = api::Find(bookings, uid)) return booking->hold;
  const auto slot = slots.lower_bound({uid, INT64_MIN});
  return slot != slots.end() && slot->first.holder_uid == uid ? slot->second.hold : nullptr;
}

Forecast Forecast::Of(const Cluster& cluster, NodeIndex node, const Page& page,
                      const Outlook& outlook) {
  return Forecaster(cluster, page, outlook).Run(node);
}

Window BookedWindowOf(const Hold& hold) {
  return {hold.booking()->terms.start, hold.ends_at().value_or(kNever)};
}

Outlook PromisedOutlook(const Page& page, Window window, Time now) {
  Outlook outlook{
      .window = {std::max(window.from, now), window.until}, .trust = Trust::kPromise, .now = now};
  for (const Page::Booking& it : page.bookings | std::views::values) {
    if (it.hold->terms.may_preempt && BookedWindowOf(*it.hold).Overlaps(outlook.window))
      outlook.preemptors.push_back(it.hold);
  }
  return outlook;
}

Time EndOf(const Transient& transient, const Catalog& catalog, const Outlook& outlook) {
  const api::Pod& pod = *transient.resident->pod;
  const bool is_planned = transient.hold != nullptr && transient.hold == outlook.planned;
  if (outlook.trust == Trust::kEvictions) {
    return is_planned ? kNever
                      : std::max(transient.EnforcedEnd().value_or(kNever), EndOfGrace(transient));
  }

  Time end = (is_planned ? OwnEndOf(pod, catalog) : transient.KnownEnd(catalog)).value_or(kNever);
  const bool is_answer = outlook.trust == Trust::kAnswer;
  // A window that has begun waits for such a pod, and doesn't give up its node.
  if (end <= outlook.now && transient.OverdueAt(catalog).value_or(kNever) <= outlook.now &&
      (is_answer || outlook.window.from > outlook.now))
    return kNever;

  end = std::min(end, EndIfEvicted(transient, catalog, outlook));
  if (!is_answer) return end;
  const Time grace_ends = pod.meta.deleted.value_or(outlook.now + pod.spec->grace);
  return std::max(end, std::max(grace_ends, outlook.now) + kOpening);
}

}  // namespace berth::scheduler
