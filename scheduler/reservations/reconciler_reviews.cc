// What the ReservationReconciler does with one node, and with one hold.

#include <algorithm>
#include <ranges>
#include <utility>

#include "api/time.h"
#include "scheduler/reservations/calendar/booker.h"
#include "scheduler/reservations/calendar/booking_verification.h"
#include "scheduler/reservations/calendar/opening.h"
#include "scheduler/reservations/groups/formation.h"
#include "scheduler/reservations/groups/group_booking.h"
#include "scheduler/reservations/hold_on_delete.h"
#include "scheduler/reservations/lifetime.h"
#include "scheduler/reservations/peers.h"
#include "scheduler/reservations/reconciler.h"
#include "scheduler/reservations/running_owners.h"
#include "scheduler/reservations/slot_allocator.h"

namespace berth::scheduler {
namespace {

// Room that is booked only after that will do for its slots, and for those of its forming group.
Outlook UntilTheEndOf(Cluster& cluster, const Hold& hold) {
  Time end = hold.ends_at().value_or(kNever);
  if (!IsForming(cluster, hold)) return {.window = {.until = end}};
  for (const Hold* it : HoldGroup::Of(cluster, hold).members)
    end = std::max(end, it->ends_at().value_or(kNever));
  return {.window = {.until = end}};
}

}  // namespace

void ReservationReconciler::Verify(const std::string& node, Time now) {
  const std::optional<NodeIndex> row = cluster_.nodes().FindRow(node);
  if (!row) return;
  // Spent slots must stop counting before any other is judged.
  for (const auto& [hold, key] : TenantsOf(cluster_, *row))
    SettleClaim(*hold, *hold->Find(key), now);
  // What a window was promised comes before any slot that gathers.
  if (cluster_.nodes().Find(node)) Regrow(*row, now, /*only_booked=*/true);
  for (const Hold* hold : VerifySlotsOn(cluster_, *profile_, precedence_, *row, now)) {
    to_review_.insert(HoldRank::Of(*hold));
  }
  if (cluster_.nodes().Find(node)) Regrow(*row, now, /*only_booked=*/false);
  const auto is_gathering = [&](const SlotKey* it) {
    return !cluster_.ledger.FindRoom(*it)->goal.empty();
  };
  if (std::ranges::any_of(cluster_.ledger.SlotsOn(*row), is_gathering)) hooks_.on_gathered(*row);
}

void ReservationReconciler::VerifyBookings(const std::string& node, Time now,
                                           Decisions& decisions) {
  BookingsVerdict verdict = VerifyBookingsOn(cluster_, *profile_, node, random_, now);
  node_alarms_.Set(node, verdict.holds_until);
  for (Preempt& preemption : verdict.preemptions) hooks_.evict(std::move(preemption), now);
  for (const Hold* hold : verdict.late) to_review_.insert(HoldRank::Of(*hold));
  if (verdict.broken == nullptr) return;

  // Before another booking on the node is judged beside it.
  const auto count_booked = [&] { return CalendarOf(cluster_).PageOf(node).bookings.size(); };
  const size_t before = count_booked();
  verdict.broken->is_doubted = true;
  ReviewAndStore(HoldRank::Of(*verdict.broken), now, decisions);
  if (count_booked() < before) suspect_nodes_.insert(node);
}

// Before any review, in which another hold could place a slot in that room.
void ReservationReconciler::Regrow(NodeIndex node, Time now, bool only_booked) {
  const auto has_undersized = [&](const SlotKey* it) {
    const Hold::Slot* slot = FindSlot(cluster_, *it);
    return slot != nullptr && slot->undersized;
  };
  if (std::ranges::none_of(cluster_.ledger.SlotsOn(node), has_undersized)) return;
  const Hold* last = nullptr;
  for (const auto& [hold, key] : TenantsOf(cluster_, node)) {
    if (!hold->Find(key)->undersized || !hold->reservation().errors.empty() || hold == last)
      continue;
    if (only_booked && !hold->booking()) continue;
    last = hold;
    precedence_.GiveTurns(*hold, *profile_, now);
    Calendar::View view(CalendarOf(cluster_));
    view.Set(UntilTheEndOf(cluster_, *hold), node);
    SlotAllocator(cluster_, ProfileFor(*hold, *profile_), *hold, random_, now).RegrowOn(node);
    to_review_.insert(HoldRank::Of(*hold));
  }
}

void ReservationReconciler::ReviewAndStore(const HoldRank& rank, Time now, Decisions& decisions) {
  Hold* hold = FindHold(cluster_, rank.ns, rank.uid);
  if (hold == nullptr) return;  // Its rank changed with its booking while it waited for a review.
  const int64_t asked_for = hold->remarks.headroom.to_ask_for;
  const bool had_ended = hold->HasEnded();
  hold->spec().group && hold->spec().firm ? ReviewInFirmGroup(*hold, now) : Review(*hold, now);
  NoteGrants(cluster_, *hold);
  if (hold->HasEnded() != had_ended) ReviewGroupOf(*hold);
  // Later Reservations ask autoscalers only for the quota that this one leaves.
  if (hold->remarks.headroom.to_ask_for != asked_for) OnQuotaUseChanged(rank.ns);
  if (hold->HasEnded() && !had_ended) surveys_.Hurry();
  surveys_.Follow(*hold);
  hooks_.on_review(*hold);
  decisions.emplace_back(StoreReservation{hold->meta().Key()});
  if (hold->HasEnded() && hold->IsProvisional()) Remove(hold->meta());
}

// One member's review may book or unbook the others, which changes their ranks.
void ReservationReconciler::ReviewInFirmGroup(Hold& hold, Time now) {
  const auto state_of = [](const Hold& it) {
    return std::tuple(HoldRank::Of(it), it.booking(), it.answer);
  };
  std::map<const Hold*, decltype(state_of(hold))> before;
  for (const Hold* it : HoldGroup::Of(cluster_, hold).members) before.emplace(it, state_of(*it));
  // One that has ended keeps only the terms, and may come back without costing the others their
  // yes.
  const bool was_booked = hold.booking() && !hold.HasEnded();

  Review(hold, now);
  const HoldGroup group = HoldGroup::Of(cluster_, hold);
  if (was_booked && !hold.booking() && !hold.HasEnded()) UnbookGroup(group);
  const bool is_news = NoteStoredBookings(group);
  for (const auto& [member, state] : before) {
    if (member == &hold || (state == state_of(*member) && !is_news)) continue;
    Forget(std::get<HoldRank>(state));
    to_review_.insert(HoldRank::Of(*member));
  }
}

void ReservationReconciler::Review(Hold& hold, Time now) {
  Forget(hold);
  hold.reviewed_at = now;
  std::optional<Time> alarm;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    alarm = Earliest(alarm, SettleClaim(hold, slot, now));
  }
  ReviseWindow(cluster_, ProfileFor(hold, *profile_), hold, random_, now);
  HeedRefusals(hold);
  if (hold.HasEnded() && IsWantedAgain(cluster_, hold, now)) {
    hold.Resume();
    hold.needs_answer = true;
    surveys_.Request(hold);
    return Admit(hold);
  }
  if (hold.spec().replaces && !hold.HasEnded()) hold.RunClock(IsClockRunning(cluster_, hold), now);
  if (hold.HasEnded() || EndIfOver(cluster_, *profile_, hold, now)) {
    hold.DropUnpromised();
    return WakeAt(hold, alarm);
  }

  hold.SetHeadroom({});
  hold.remarks.fit_nowhere = 0;
  hold.remarks.daemons_awaited_until.reset();
  if (hold.spec().firm || hold.booking())
    alarm = Earliest(alarm, KeepBooking(cluster_, ProfileFor(hold, *profile_), hold, random_, now));
  if (!hold.reservation().errors.empty()) {
    hold.remarks.problem = {"InvalidSpec", api::ToString(hold.reservation().errors)};
  } else if (hold.spec().firm) {
    if (hold.needs_answer) to_review_.insert(HoldRank::Of(hold));
    if (IsLate(hold, now)) wanting_[HoldRank::Of(hold)] = {};
  } else if (const Time start = hold.Start(); hold.spec().start_at && now < start) {
    hold.remarks.problem = {"Upcoming", "it holds nothing until " + api::FormatTime(start)};
    alarm = Earliest(alarm, start);
    hold.DropUnpromised();  // It may have been put off just as it began.
  } else {
    AllocateSlots(hold, now);
    for (const std::optional<Time> due : {{hold.next_eviction},
                                          {hold.next_move},
                                          hold.next_regathering,
                                          hold.remarks.daemons_awaited_until,
                                          EndOfPatience(cluster_, hold)}) {
      if (due > now) alarm = Earliest(alarm, due);
    }
  }
  WakeAt(hold, Earliest(alarm, hold.Close()));
}

void ReservationReconciler::AllocateSlots(Hold& hold, Time now) {
  const Profile& profile = ProfileFor(hold, *profile_);
  const bool is_forming = IsForming(cluster_, hold);
  if (WantsRoom(hold) && !(is_forming && hold.slots().empty()))
    precedence_.GiveTurns(hold, *profile_, now);
  std::optional<Calendar::View> until_its_end;
  if (hold.ends_at() && WantsRoom(hold) && CalendarOf(cluster_).HasBookings())
    until_its_end.emplace(CalendarOf(cluster_), UntilTheEndOf(cluster_, hold));

  Allocation outcome;
  hold.remarks.problem.reset();
  if (!is_forming || FormGroup(cluster_, hold, precedence_, random_, now, outcome)) {
    TakeInRunningOwners(cluster_, profile, hold);
    JudgeByRehearsal(cluster_, profile, hold, now);
    outcome = SlotAllocator(cluster_, profile, hold, random_, now).Run();
    if (hold.spec().group) SettleGroup(cluster_, hold, outcome);
  }
  if (hold.in_group().problem && (is_forming || !hold.remarks.problem))
    hold.remarks.problem = hold.in_group().problem;

  for (Preempt& preemption : outcome.preemptions) hooks_.evict(std::move(preemption), now);
  for (const Hold* changed : outcome.to_review) to_review_.insert(HoldRank::Of(*changed));
  suspect_nodes_.merge(outcome.gathering_on);
  if (outcome.wants && until_its_end) outcome.wants = Amounts();
  if (outcome.wants) wanting_[HoldRank::Of(hold)] = std::move(*outcome.wants);
}

// Spends a Once slot whose pod is bound, and judges a promise that an earlier leader made. Returns
// when to judge that again.
std::optional<Time> ReservationReconciler::SettleClaim(Hold& hold, const Hold::Slot& slot,
                                                       Time now) {
  if (hold.IsPool() || hold.IsSpent(slot)) return std::nullopt;
  std::vector<const Resident*> pods = hold.RoomOf(slot).pods;
  std::erase_if(pods, [&](const Resident* it) {
    return it->pod->meta.uid != slot.pod_uid && hold.IsLauncher(*it->pod);
  });
  const auto bound =
      std::ranges::find_if(pods, [](const Resident* it) { return !it->pod->node_name.empty(); });
  if (bound != pods.end()) {
    hold.Promise(slot.id, (*bound)->pod->meta);
    hold.Spend(slot.id);
    return std::nullopt;
  }
  if (slot.pod_uid.empty() || !pods.empty()) return std::nullopt;  // Open, or being bound.

  const bool is_pending = HoldsRoom(cluster_, hold, slot);
  // After such a close the room is the next window's, and its shield keeps a late Binding out.
  const bool has_closed = hold.ends_at() && hold.Close() <= now;
  if (is_pending && hold.IsInherited(slot) && !has_closed && now < hold.InheritedUntil(slot, now)) {
    inherited_promises_[slot.pod_uid].insert(hold.KeyOf(slot));
    return hold.InheritedUntil(slot, now);
  }
  const Resident* resident = cluster_.ledger.FindPod(slot.pod_uid);
  const bool went_elsewhere =
      resident != nullptr &&
      (resident->pod->node_name != slot.node ||
       SlotClaimedBy(*resident->pod).value_or(hold.KeyOf(slot)) != hold.KeyOf(slot));
  if (is_pending || went_elsewhere) {
    hold.Reopen(slot.id);
    suspect_nodes_.insert(slot.node);
    to_review_.insert(HoldRank::Of(hold));
  } else {
    hold.Spend(slot.id);  // For all we know, the pod ran here.
  }
  return std::nullopt;
}

}  // namespace berth::scheduler
