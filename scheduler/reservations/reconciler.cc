#include "scheduler/reservations/reconciler.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "scheduler/framework/pacing.h"
#include "scheduler/reservations/allowance.h"
#include "scheduler/reservations/calendar/window_limits.h"
#include "scheduler/reservations/groups/hold_group.h"
#include "scheduler/reservations/hold_on_delete.h"
#include "scheduler/reservations/next_pod.h"

namespace berth::scheduler {
namespace {

bool IsPastACap(const Cluster& cluster, const Hold& hold) {
  const std::optional<api::Resources> held = HeldUpTo(cluster, hold);
  return held && hold.CountHeld() > 0 && hold.terms.PassesACap(*held, WithOnePod(hold.spec().size));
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
  const auto [entry, is_new] = AllHolds(cluster_)[meta.ns].try_emplace(meta.uid, cluster_);
  Hold& hold = entry->second;
  if (!is_new) {
    Forget(hold);
    StrikeFromGroup(cluster_, hold);
  }
  const bool is_edited = is_new || hold.meta().generation != meta.generation;
  if (hold.Observe(reservation) || is_edited) SuspectSlotsOf(hold);
  if (is_new) CalendarOf(cluster_).Enter(hold);
  if (is_edited && !is_new) surveys_.Hurry();
  OwnersOf(cluster_).Set(meta, hold.spec().owners);
  EnlistInGroup(cluster_, hold);
  Admit(hold);
  if (is_edited) ReviewGroupOf(hold);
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
  ReviewGroupOf(*hold);
  EraseHold(cluster_, *hold);
}

void ReservationReconciler::ReviewGroupOf(const Hold& hold) {
  if (!hold.spec().group) return;
  for (Hold* member : HoldGroup::Of(cluster_, hold).members) {
    member->needs_answer = true;
    to_review_.insert(HoldRank::Of(*member));
  }
}

// A hold's terms are part of its rank, so they change only between Forget and Admit.
void ReservationReconciler::Admit(Hold& hold) {
  const auto standing = [&] { return std::pair(hold.terms.priority, hold.terms.may_preempt); };
  const auto before = standing();
  hold.SetTerms(hold.TermsIn(cluster_.catalog));
  if (standing() != before) {  // The slots that gather on a node share its room by rank.
    for (const Hold::Slot& slot : hold.slots() | std::views::values) {
      if (slot.gathering) suspect_nodes_.insert(slot.node);
    }
  }
  if (!hold.HasEnded()) WakeAt(hold, hold.Close());
  to_review_.insert(HoldRank::Of(hold));
  OnQuotaUseChanged(hold.meta().ns);
  const bool has_a_policy = !hold.terms.caps.empty() || hold.terms.max_lifetime;
  if (hold.booking() && has_a_policy) quotas_to_check_.insert(hold.meta().ns);
}

void ReservationReconciler::Forget(const HoldRank& rank) {
  to_review_.erase(rank);
  claimed_.holds.erase(rank);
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
  const Hold* hold = FindHold(cluster_, slot.ns, slot.holder_uid);
  const Duration pause = hold != nullptr ? PauseOfAPassOver(std::ssize(hold->slots())) : Duration();
  const bool is_paced = pause > Duration();
  if (is_paced) claimed_.pause = std::max(claimed_.pause, std::optional(pause));
  if (hold != nullptr) (is_paced ? claimed_.holds : to_review_).insert(HoldRank::Of(*hold));
  // Room that a pod gives back may be on a node that has been cordoned or overfilled meanwhile.
  (is_paced ? claimed_.nodes : suspect_nodes_).insert(slot.node);
}

void ReservationReconciler::TakeUpClaims(Time now) {
  to_review_.merge(claimed_.holds);
  suspect_nodes_.merge(claimed_.nodes);
  claimed_ = {.not_before = now + *claimed_.pause};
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
  surveys_.OnAnyChange();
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
  UseCountsOf(cluster_).Forget(ns);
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
  if (claimed_.pause) due = Earliest(due, claimed_.not_before);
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
  } else if (claimed_.pause && claimed_.not_before <= now) {
    TakeUpClaims(now);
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

void ReservationReconciler::RefreshTerms() {
  for (HoldsByUid& holds : AllHolds(cluster_) | std::views::values) {
    for (Hold& hold : holds | std::views::values) {
      if (hold.terms == hold.TermsIn(cluster_.catalog)) continue;
      Forget(hold);
      const auto reach = [&] {
        return std::pair(hold.terms.tolerates_its_resources, hold.terms.may_offload);
      };
      const auto before = reach();
      Admit(hold);
      if (reach() != before || hold.spec().firm) SuspectSlotsOf(hold);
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
    if (!hold.spec().firm && IsPastACap(cluster_, hold)) to_review_.insert(HoldRank::Of(hold));
    if (!wanting_.contains(HoldRank::Of(hold)) && !hold.in_group().lacks_nodes) continue;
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
    for (const api::Reservation::PeerAnswer& it : hold.reservation().status.peers)
      suspect_nodes_.insert(it.node);
    FollowWorkload(cluster_, hold);
    OwnersOf(cluster_).Set(hold.meta(), hold.spec().owners);
  }
  hold.may_have_strays = hold.needs_rehearsal = hold.needs_answer = true;
  Admit(hold);
}

}  // namespace berth::scheduler
