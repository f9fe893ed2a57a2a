#include "scheduler/reservations/reconciler.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "api/time.h"
#include "scheduler/reservations/allowance.h"
#include "scheduler/reservations/calendar/booker.h"
#include "scheduler/reservations/calendar/booking_verification.h"
#include "scheduler/reservations/calendar/opening.h"
#include "scheduler/reservations/calendar/window_limits.h"
#include "scheduler/reservations/hold_on_delete.h"
#include "scheduler/reservations/lifetime.h"
#include "scheduler/reservations/next_pod.h"
#include "scheduler/reservations/running_owners.h"
#include "scheduler/reservations/slot_allocator.h"

namespace berth::scheduler {
namespace {

bool IsPastACap(const Cluster& cluster, const Hold& hold) {
  return hold.CountHeld() > 0 && hold.terms.PassesACap(HeldIn(cluster, hold.meta().ns, &hold),
                                                       WithOnePod(hold.spec().size));
}

// Room that is booked only after that will do for its slots.
Outlook UntilTheEndOf(const Hold& hold) {
  return {.window = {.until = hold.ends_at().value_or(kNever)}};
}

// A check passes over all pods of the namespace, so changes that come together share one.
constexpr Duration kQuotaCheckPause = std::chrono::milliseconds(100);

}  // namespace

void ReservationReconciler::Set(ReservationPtr reservation) {
  const api::ObjectMeta& meta = reservation->meta;
  if (const auto& predecessor = reservation->spec.replaces;
      predecessor && !meta.resource_version.empty()) {
    Remove({.ns = meta.ns, .uid = ProvisionalUid(predecessor->uid)});
  }
  const auto [entry, is_new] = AllHolds(cluster_)[meta.ns].try_emplace(
      meta.uid, cluster_.ledger, cluster_.changes, AdoptionsOf(cluster_), CalendarOf(cluster_));
  Hold& hold = entry->second;
  if (!is_new) Forget(hold);
  const bool is_edited = is_new || hold.meta().generation != meta.generation;
  if (hold.Observe(reservation) || is_edited) SuspectSlotsOf(hold);
  if (is_new) CalendarOf(cluster_).Enter(hold);
  if (is_edited && !is_new) surveys_.Hurry();
  OwnersOf(cluster_).Set(meta, hold.spec().owners);
  Admit(hold);
}

void ReservationReconciler::SuspectSlotsOf(Hold& hold) {
  hold.needs_answer = true;
  if (hold.booking())
    suspect_nodes_.insert(hold.booking()->nodes.begin(), hold.booking()->nodes.end());
  for (const Hold::Slot& slot : hold.slots() | std::views::values) suspect_nodes_.insert(slot.node);
  surveys_.Request(hold);
}

void ReservationReconciler::Remove(const api::ObjectMeta& reservation) {
  Hold* hold = FindHold(cluster_, reservation.ns, reservation.uid);
  if (hold == nullptr) return;
  hold->End(Hold::Phase::kFailed, {});
  for (const Hold::Slot& slot : hold->UnspentSlots()) hold->Drop(slot.id);
  Forget(*hold);
  CalendarOf(cluster_).Strike(*hold);
  surveys_.Remove(*hold);
  surveys_.Hurry();
  hooks_.on_review(*hold);
  OnQuotaUseChanged(reservation.ns);
  OwnersOf(cluster_).Remove(reservation.uid);
  const auto in_namespace = AllHolds(cluster_).find(reservation.ns);
  in_namespace->second.erase(in_namespace->second.find(reservation.uid));
  if (in_namespace->second.empty()) AllHolds(cluster_).erase(in_namespace);
}

// A hold's terms are part of its rank, so they change only between Forget and Admit.
void ReservationReconciler::Admit(Hold& hold) {
  hold.SetTerms(hold.TermsIn(cluster_.catalog));
  if (!hold.HasEnded()) WakeAt(hold, hold.Close());
  to_review_.insert(HoldRank::Of(hold));
  OnQuotaUseChanged(hold.meta().ns);
  const bool has_a_policy = !hold.terms.caps.empty() || hold.terms.max_lifetime;
  if (hold.booking() && has_a_policy) quotas_to_check_.insert(hold.meta().ns);
}

void ReservationReconciler::Forget(const Hold& hold) {
  const HoldRank rank = HoldRank::Of(hold);
  to_review_.erase(rank);
  wanting_.erase(rank);
  alarms_.Set(rank, std::nullopt);
}

void ReservationReconciler::SetProfile(ProfilePtr profile) {
  profile_ = std::move(profile);
  for (NodeIndex node = 0; node < cluster_.nodes().rows(); ++node) Suspect(node);
  ReviewAllThatWant();
}

void ReservationReconciler::ReviewAllThatWant() {
  for (const HoldRank& rank : wanting_ | std::views::keys) to_review_.insert(rank);
}

void ReservationReconciler::OnChange(const Change& change) {
  surveys_.OnAnyChange();
  const bool opened = change.kind == Change::Kind::kSlotOpened;
  if (!change.IsOfANode() && change.kind != Change::Kind::kRoomFreed && !opened) return;
  const Ledger& ledger = cluster_.ledger;
  const auto awaits_room = [&](const SlotKey* it) {
    const Hold::Slot* slot = FindSlot(cluster_, *it);
    return slot != nullptr && (slot->gathering || slot->undersized);
  };
  if (change.kind == Change::Kind::kNodeChanged) surveys_.Hurry();
  if (change.IsOfANode() || std::ranges::any_of(ledger.SlotsOn(change.node), awaits_room) ||
      !CalendarOf(cluster_).PageOf(change.node).bookings.empty() ||
      DaemonsOf(cluster_).AreAnyOn(cluster_.nodes().Name(change.node))) {
    Suspect(change.node);
  }
  if (change.kind == Change::Kind::kNodeRemoved)
    ReviewThosePinnedTo(cluster_.nodes().Name(change.node));
  if (opened) {
    ReviewThoseWhoHeedOtherSlots();
    return;
  }
  for (const auto& [rank, amounts] : wanting_) {
    if (change.IsOfANode() || ledger.HasRoom(change.node, amounts)) to_review_.insert(rank);
  }
}

// They may have no slot left there.
void ReservationReconciler::ReviewThosePinnedTo(const std::string& node) {
  for (const Hold& hold :
       AllHolds(cluster_) | std::views::values | std::views::join | std::views::values) {
    if (hold.spec().placement.node_name == node && !hold.HasEnded())
      to_review_.insert(HoldRank::Of(hold));
  }
}

// A new slot may use up what they were allowed, and then they must stop asking for nodes. One that
// is idle again may be displaced.
void ReservationReconciler::ReviewThoseWhoHeedOtherSlots() {
  for (const HoldRank& rank : wanting_ | std::views::keys) {
    const Terms& terms = FindHold(cluster_, rank.ns, rank.uid)->terms;
    if (!terms.caps.empty() || terms.may_preempt) to_review_.insert(rank);
  }
}

void ReservationReconciler::OnClaimChanged(const SlotKey& slot) {
  if (const Hold* hold = FindHold(cluster_, slot.ns, slot.holder_uid)) {
    to_review_.insert(HoldRank::Of(*hold));
  }
  // Room that a pod gives back may be on a node that has been cordoned or overfilled meanwhile.
  suspect_nodes_.insert(slot.node);
}

// A lender is of any namespace, but on the node.
void ReservationReconciler::OnLoanChanged(const Transient& borrower) {
  const Page& page = CalendarOf(cluster_).PageOf(borrower.resident->node);
  if (const Hold* lender = page.FindHold(borrower.stay.lender))
    to_review_.insert(HoldRank::Of(*lender));
}

// It may be that of a successor.
void ReservationReconciler::OnShieldStands(NodeIndex node) {
  for (const SlotKey* slot : cluster_.ledger.SlotsOn(node)) {
    const Hold* hold = FindHold(cluster_, slot->ns, slot->holder_uid);
    if (hold != nullptr && !hold->departing.empty()) to_review_.insert(HoldRank::Of(*hold));
  }
}

// A pod that fits nowhere may fit in what a lesser slot has gathered.
void ReservationReconciler::OnPending(const PodPtr& pod) {
  precedence_.Set(pod);
  surveys_.OnAnyChange();
  if (const auto node = cluster_.nodes().Find(DaemonsOf(cluster_).Set(pod))) Suspect(*node);
  if (!pod->not_scheduled) return;
  for (const HoldRank& rank : wanting_ | std::views::keys | std::views::reverse) {
    if (!rank.IsOutrankedBy(*pod)) break;
    for (const auto& [id, slot] : FindHold(cluster_, rank.ns, rank.uid)->slots()) {
      if (slot.gathering) suspect_nodes_.insert(slot.node);
    }
  }
}

void ReservationReconciler::OnPreempted(const SlotKey& slot, Time now) {
  Hold* hold = FindHold(cluster_, slot.ns, slot.holder_uid);
  if (hold != nullptr && hold->IsPool() && hold->Find(slot) != nullptr) {
    hold->preempted_at[slot.id] = now;
    suspect_nodes_.insert(slot.node);
  }
}

void ReservationReconciler::OnGone(const PodPtr& pod) {
  const auto is_outranked = [&](const auto& ranks) {
    return !ranks.empty() && ranks.back().IsOutrankedBy(*pod);
  };
  // A standby reviews nothing, and so has all holds to review.
  const bool slots_wait = is_outranked(wanting_ | std::views::keys) ||
                          (has_led_ && is_outranked(std::views::all(to_review_)));
  if (slots_wait && pod->meta.deleted && pod->meta.controller) precedence_.ExpectReplacementOf(pod);
}

void ReservationReconciler::OnNoLongerPending(const api::Pod& pod) {
  precedence_.Remove(pod);
  DaemonsOf(cluster_).Remove(cluster_, pod);
  const auto promises = inherited_promises_.extract(pod.meta.uid);
  if (!promises) return;
  for (const SlotKey& slot : promises.mapped()) OnClaimChanged(slot);
}

// A replacement that went elsewhere ends one of the holds that it could have claimed. Where no
// count of replicas tells, that is left to the leader that bound it, so that it happens once.
void ReservationReconciler::OnBound(const Resident& pod, bool by_us) {
  const api::ObjectMeta& meta = pod.pod->meta;
  const Hold* claimed = pod.slot ? FindHold(cluster_, meta.ns, pod.slot->holder_uid) : nullptr;
  bool accounted_for = claimed != nullptr && claimed->spec().replaces;
  for (Hold* hold : HoldsOwnedBy(cluster_, ControllerChain(meta, cluster_.catalog))) {
    if (hold->spec().adopt && hold != claimed) {
      hold->may_have_strays = true;
      to_review_.insert(HoldRank::Of(*hold));
    }
    if (!hold->spec().replaces || !IsUnclaimed(*hold)) continue;
    to_review_.insert(HoldRank::Of(*hold));
    if (!by_us || KnowsItsReplicas(*hold) || std::exchange(accounted_for, true)) continue;
    hold->End(Hold::Phase::kExpired, {"NoLongerNeeded", "its replacement went elsewhere"});
  }
}

void ReservationReconciler::OnWorkloadChanged(const api::Kind& kind,
                                              const api::ObjectMeta& workload) {
  for (const Hold& hold : HoldsIn(cluster_, workload.ns)) {
    const auto& like = hold.spec().like;
    if (like && like->workload.kind == kind.name && like->workload.name == workload.name)
      surveys_.Request(hold);
    if (hold.spec().replaces) to_review_.insert(HoldRank::Of(hold));
  }
  OnQuotaUseChanged(workload.ns);  // A pod may turn out to be no owner.
}

void ReservationReconciler::OnTermsChanged() { terms_are_stale_ = !AllHolds(cluster_).empty(); }

void ReservationReconciler::OnQuotaChanged(const std::string& ns) {
  for (Hold& hold : HoldsIn(cluster_, ns)) {
    Forget(hold);
    Admit(hold);
  }
}

void ReservationReconciler::OnQuotaUseChanged(const std::string& ns) {
  if (AllHolds(cluster_).contains(ns) && !cluster_.catalog.In<api::ResourceQuota>(ns).empty()) {
    quotas_to_check_.insert(ns);
  }
}

void ReservationReconciler::Suspect(NodeIndex node) {
  if (HasHeldOrBookedRoom(cluster_, node)) suspect_nodes_.insert(cluster_.nodes().Name(node));
}

std::optional<Time> ReservationReconciler::NextDue() const {
  if (terms_are_stale_ || !to_review_.empty() || !suspect_nodes_.empty()) return Time();
  std::optional<Time> due = Earliest(precedence_.NextDue(), surveys_.NextDue());
  due = Earliest(due, Earliest(alarms_.NextDue(), node_alarms_.NextDue()));
  return quotas_to_check_.empty() ? due : Earliest(due, next_quota_check_);
}

void ReservationReconciler::Step(Time now, Decisions& decisions) {
  has_led_ = true;
  if (std::exchange(terms_are_stale_, false)) {
    RefreshTerms();
  } else if (Hold* next = surveys_.Take(cluster_)) {
    Survey(*next);
  } else if (precedence_.NextDue().value_or(Time::max()) <= now) {
    precedence_.Step(*profile_, now);
  } else if (alarms_.IsDue(now)) {
    ReviewAndStore(alarms_.Take(), now, decisions);  // Room is freed before any is given out.
  } else if (node_alarms_.IsDue(now)) {
    suspect_nodes_.insert(node_alarms_.Take());
  } else if (!suspect_nodes_.empty()) {
    const std::string node = suspect_nodes_.extract(suspect_nodes_.begin()).value();
    Verify(node, now);
    VerifyBookings(node, now, decisions);
  } else if (!to_review_.empty()) {
    ReviewAndStore(to_review_.extract(to_review_.begin()).value(), now, decisions);
  } else if (surveys_.NextDue().value_or(Time::max()) <= now) {
    surveys_.Advance(now);
  } else if (next_quota_check_ <= now) {
    for (const std::string& ns : std::exchange(quotas_to_check_, {})) KeepWithinQuota(ns, now);
    next_quota_check_ = now + kQuotaCheckPause;
  }
}

void ReservationReconciler::ReviewAndStore(const HoldRank& rank, Time now, Decisions& decisions) {
  Hold* hold = FindHold(cluster_, rank.ns, rank.uid);
  if (hold == nullptr) return;  // Its rank changed with its booking while it waited for a review.
  const int64_t asked_for = hold->remarks.headroom.to_ask_for;
  const bool had_ended = hold->HasEnded();
  Review(*hold, now);
  // Later Reservations ask autoscalers only for the quota that this one leaves.
  if (hold->remarks.headroom.to_ask_for != asked_for) OnQuotaUseChanged(rank.ns);
  if (hold->HasEnded() && !had_ended) surveys_.Hurry();
  surveys_.Follow(*hold);
  hooks_.on_review(*hold);
  decisions.emplace_back(StoreReservation{hold->meta().Key()});
  if (hold->HasEnded() && hold->IsProvisional()) Remove(hold->meta());
}

void ReservationReconciler::RefreshTerms() {
  for (HoldsByUid& holds : AllHolds(cluster_) | std::views::values) {
    for (Hold& hold : holds | std::views::values) {
      if (hold.terms == hold.TermsIn(cluster_.catalog)) continue;
      Forget(hold);
      const bool tolerated = hold.terms.tolerates_its_resources;
      Admit(hold);
      if (hold.terms.tolerates_its_resources != tolerated || hold.spec().firm) SuspectSlotsOf(hold);
    }
  }
}

// Drops the slots that the namespace's pods have left no quota for, and has those Reservations
// looked at that may now hold more, or must ask for less.
void ReservationReconciler::KeepWithinQuota(const std::string& ns, Time now) {
  for (Hold* hold : WindowLimits::Offenders(cluster_, ns, now)) {
    if (hold->answer.refusal) continue;
    hold->is_doubted = true;
    to_review_.insert(HoldRank::Of(*hold));
  }

  QuotaUse quotas(cluster_, ns);
  for (const SlotKey& slot : quotas.TakeSurplus()) {
    Hold& hold = *FindHold(cluster_, ns, slot.holder_uid);
    hold.Drop(slot.id);
    to_review_.insert(HoldRank::Of(hold));
  }
  for (const Hold& hold : HoldsIn(cluster_, ns)) {
    // A window that has opened may have taken its share of a cap.
    if (!hold.spec().firm && !hold.terms.caps.empty() && IsPastACap(cluster_, hold))
      to_review_.insert(HoldRank::Of(hold));
    if (!wanting_.contains(HoldRank::Of(hold))) continue;
    const bool may_want_to_grow = std::ranges::any_of(
        hold.UnspentSlots(), [&](const Hold::Slot& it) { return it.size != hold.spec().size; });
    if (may_want_to_grow || hold.may_have_strays ||
        Allowance(cluster_, hold, quotas).Headroom() != hold.remarks.headroom) {
      to_review_.insert(HoldRank::Of(hold));
    }
  }
}

void ReservationReconciler::Survey(Hold& hold) {
  if (hold.HasEnded() && !hold.answer.edit_refusal) return surveys_.Remove(hold);
  Forget(hold);
  if (hold.spec().like) {
    if (hold.booking())
      suspect_nodes_.insert(hold.booking()->nodes.begin(), hold.booking()->nodes.end());
    FollowWorkload(cluster_, hold);
    OwnersOf(cluster_).Set(hold.meta(), hold.spec().owners);
  }
  hold.may_have_strays = hold.needs_rehearsal = hold.needs_answer = true;
  Admit(hold);
}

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
    view.Set(UntilTheEndOf(*hold), node);
    SlotAllocator(cluster_, ProfileFor(*hold, *profile_), *hold, random_, now).RegrowOn(node);
    to_review_.insert(HoldRank::Of(*hold));
  }
}

void ReservationReconciler::Review(Hold& hold, Time now) {
  Forget(hold);
  std::optional<Time> alarm;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    alarm = Earliest(alarm, SettleClaim(hold, slot, now));
  }
  ReviseWindow(cluster_, ProfileFor(hold, *profile_), hold, random_, now);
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

  hold.remarks.headroom = {};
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
  if (WantsRoom(hold)) precedence_.GiveTurns(hold, *profile_, now);
  std::optional<Calendar::View> until_its_end;
  if (hold.ends_at() && WantsRoom(hold) && CalendarOf(cluster_).HasBookings())
    until_its_end.emplace(CalendarOf(cluster_), UntilTheEndOf(hold));
  TakeInRunningOwners(cluster_, profile, hold);
  JudgeByRehearsal(cluster_, profile, hold, now);
  Allocation outcome = SlotAllocator(cluster_, profile, hold, random_, now).Run();
  for (Preempt& preemption : outcome.preemptions) hooks_.evict(std::move(preemption), now);
  for (const Hold* displaced : outcome.displaced) to_review_.insert(HoldRank::Of(*displaced));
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
      std::ranges::find_if(pods, [](const Resident* it) { return !it->pod->node_name().empty(); });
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
      (resident->pod->node_name() != slot.node ||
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
