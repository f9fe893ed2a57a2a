#include "scheduler/reservations/keeper.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "api/time.h"
#include "scheduler/reservations/outfitter.h"
#include "scheduler/reservations/succession.h"

namespace berth::scheduler {

void Keeper::Set(ReservationPtr reservation) {
  const api::ObjectMeta& meta = reservation->meta;
  if (const auto& predecessor = reservation->spec.replaces;
      predecessor && !meta.resource_version.empty()) {
    Remove({.ns = meta.ns, .uid = ProvisionalUid(predecessor->uid)});
  }
  const auto [entry, is_new] =
      cluster_.holds[meta.ns].try_emplace(meta.uid, cluster_.ledger, cluster_.changes);
  Hold& hold = entry->second;
  if (!is_new) Forget(hold);
  cluster_.owners.Set(*reservation);
  if (hold.Observe(reservation)) {
    for (const Hold::Slot& slot : hold.slots() | std::views::values)
      suspect_nodes_.insert(slot.node);
  }
  Admit(hold);
}

void Keeper::Remove(const api::ObjectMeta& reservation) {
  Hold* hold = FindHold(cluster_, reservation.ns, reservation.uid);
  if (hold == nullptr) return;
  hold->End(Hold::Phase::kFailed, {});
  Forget(*hold);
  hooks_.on_review(*hold);
  cluster_.owners.Remove(reservation.uid);
  const auto in_namespace = cluster_.holds.find(reservation.ns);
  in_namespace->second.erase(in_namespace->second.find(reservation.uid));
  if (in_namespace->second.empty()) cluster_.holds.erase(in_namespace);
}

// A hold's terms are part of its rank, so they change only between Forget and Admit.
void Keeper::Admit(Hold& hold) {
  hold.terms = Terms::Of(hold.reservation(), cluster_.catalog);
  if (!hold.HasEnded()) WakeAt(hold, hold.Expiry());
  to_review_.insert(HoldRank::Of(hold));
}

void Keeper::Forget(const Hold& hold) {
  const HoldRank rank = HoldRank::Of(hold);
  to_review_.erase(rank);
  wanting_.erase(rank);
  if (const auto alarm = alarm_times_.extract(rank)) alarms_.erase({alarm.mapped(), rank});
}

void Keeper::WakeAt(const Hold& hold, std::optional<Time> time) {
  if (!time) return;
  alarms_.emplace(*time, HoldRank::Of(hold));
  alarm_times_.emplace(HoldRank::Of(hold), *time);
}

void Keeper::SetProfile(ProfilePtr profile) {
  profile_ = std::move(profile);
  for (NodeIndex node = 0; node < cluster_.nodes().rows(); ++node) Suspect(node);
  for (const HoldRank& rank : wanting_ | std::views::keys) to_review_.insert(rank);
}

void Keeper::OnChange(const Change& change) {
  const bool opened = change.kind == Change::Kind::kSlotOpened;
  if (!change.IsOfANode() && change.kind != Change::Kind::kRoomFreed && !opened) return;
  const Ledger& ledger = cluster_.ledger;
  const auto is_gathering = [&](const SlotKey* it) { return !ledger.FindRoom(*it)->goal.empty(); };
  if (change.IsOfANode() || std::ranges::any_of(ledger.SlotsOn(change.node), is_gathering)) {
    Suspect(change.node);
  }
  if (opened) {
    ReviewThoseUnderCaps();
    return;
  }
  for (const auto& [rank, amounts] : wanting_) {
    if (change.IsOfANode() || ledger.HasRoom(change.node, amounts)) to_review_.insert(rank);
  }
}

// A new slot may use up what they were allowed, and then they must stop asking for nodes.
void Keeper::ReviewThoseUnderCaps() {
  for (const HoldRank& rank : wanting_ | std::views::keys) {
    if (!FindHold(cluster_, rank.ns, rank.uid)->terms.caps.empty()) to_review_.insert(rank);
  }
}

void Keeper::OnClaimChanged(const SlotKey& slot) {
  if (const Hold* hold = FindHold(cluster_, slot.ns, slot.reservation_uid)) {
    to_review_.insert(HoldRank::Of(*hold));
  }
  // Room that a pod gives back may be on a node that has been cordoned or overfilled meanwhile.
  suspect_nodes_.insert(slot.node);
}

void Keeper::OnNoLongerPending(const std::string& pod_uid) {
  const auto promises = inherited_promises_.extract(pod_uid);
  if (!promises) return;
  for (const SlotKey& slot : promises.mapped()) OnClaimChanged(slot);
}

// A replacement that went elsewhere ends one of the holds that it could have claimed. Where no
// count of replicas tells, that is left to the leader that bound it, so that it happens once.
void Keeper::OnBound(const Resident& pod, bool by_us) {
  const api::ObjectMeta& meta = pod.pod->meta;
  const Hold* claimed = pod.slot ? FindHold(cluster_, meta.ns, pod.slot->reservation_uid) : nullptr;
  bool accounted_for = claimed != nullptr && claimed->spec().replaces;
  for (Hold* hold : HoldsOwnedBy(cluster_, Lineage(meta, cluster_.catalog))) {
    if (!hold->spec().replaces || !IsUnclaimed(*hold)) continue;
    to_review_.insert(HoldRank::Of(*hold));
    if (!by_us || KnowsItsReplicas(*hold) || std::exchange(accounted_for, true)) continue;
    hold->End(Hold::Phase::kExpired, {"NoLongerNeeded", "its replacement went elsewhere"});
  }
}

void Keeper::OnWorkloadChanged(const std::string& ns) {
  for (const Hold& hold : HoldsIn(cluster_, ns)) {
    if (hold.spec().replaces) to_review_.insert(HoldRank::Of(hold));
  }
}

void Keeper::OnTermsChanged() { terms_are_stale_ = !cluster_.holds.empty(); }

void Keeper::Suspect(NodeIndex node) {
  if (!cluster_.ledger.SlotsOn(node).empty()) suspect_nodes_.insert(cluster_.nodes().Name(node));
}

std::optional<Time> Keeper::NextDue() const {
  if (terms_are_stale_ || !to_review_.empty() || !suspect_nodes_.empty()) return Time();
  return alarms_.empty() ? std::nullopt : std::optional(alarms_.begin()->first);
}

void Keeper::Step(Time now, Decisions& decisions) {
  const auto review = [&](const HoldRank& rank) {
    Hold& hold = *FindHold(cluster_, rank.ns, rank.uid);
    Review(hold, now);
    hooks_.on_review(hold);
    decisions.emplace_back(StoreReservation{hold.meta().Key()});
    if (hold.HasEnded() && hold.IsProvisional()) Remove(hold.meta());
  };
  if (std::exchange(terms_are_stale_, false)) {
    RefreshTerms();
  } else if (!alarms_.empty() && alarms_.begin()->first <= now) {
    review(alarms_.begin()->second);  // Room is freed before any is given out.
  } else if (!suspect_nodes_.empty()) {
    Verify(suspect_nodes_.extract(suspect_nodes_.begin()).value());
  } else if (!to_review_.empty()) {
    review(*to_review_.begin());
  }
}

void Keeper::RefreshTerms() {
  for (Cluster::HoldsByUid& holds : cluster_.holds | std::views::values) {
    for (Hold& hold : holds | std::views::values) {
      if (hold.terms == Terms::Of(hold.reservation(), cluster_.catalog)) continue;
      Forget(hold);
      Admit(hold);
    }
  }
}

void Keeper::Verify(const std::string& node) {
  const std::optional<NodeIndex> row = cluster_.nodes().FindRow(node);
  if (!row) return;
  // Spent slots must stop counting before any other is judged.
  for (const auto& [hold, key] : TenantsOf(cluster_, *row)) SettleClaim(*hold, *hold->Find(key));
  for (const Hold* hold : VerifySlotsOn(cluster_, *profile_, *row)) {
    to_review_.insert(HoldRank::Of(*hold));
  }
}

void Keeper::Review(Hold& hold, Time now) {
  Forget(hold);
  if (hold.HasEnded()) return;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) SettleClaim(hold, slot);
  if (hold.spec().replaces) hold.RunClock(IsClockRunning(cluster_, hold), now);
  if (EndIfOver(hold, now)) return;

  std::optional<Time> alarm;
  hold.remarks.fit_nowhere = 0;
  if (!hold.reservation().errors.empty()) {
    hold.remarks.problem = {"InvalidSpec", api::ToString(hold.reservation().errors)};
  } else if (const Time start = hold.reservation().Start(); hold.spec().start_at && now < start) {
    hold.remarks.problem = {"Upcoming", "it holds nothing until " + api::FormatTime(start)};
    alarm = start;
  } else {
    Outfit(hold, now);
    if (hold.next_eviction > now) alarm = hold.next_eviction;
  }
  WakeAt(hold, Earliest(alarm, hold.Expiry()));
}

void Keeper::Outfit(Hold& hold, Time now) {
  Outfitter::Outcome outcome = Outfitter(cluster_, *profile_, hold, random_, now).Run();
  for (Preempt& preemption : outcome.preemptions) hooks_.evict(std::move(preemption), now);
  for (const Hold* displaced : outcome.displaced) to_review_.insert(HoldRank::Of(*displaced));
  suspect_nodes_.merge(outcome.gathering_on);
  if (outcome.wants) wanting_[HoldRank::Of(hold)] = std::move(*outcome.wants);
}

// Spends a Once slot whose pod is bound, and judges a promise that an earlier leader made.
void Keeper::SettleClaim(Hold& hold, const Hold::Slot& slot) {
  if (hold.IsPool() || hold.IsSpent(slot)) return;
  const std::vector<const Resident*>& pods = hold.RoomOf(slot).pods;
  const auto bound =
      std::ranges::find_if(pods, [](const Resident* it) { return !it->pod->node_name().empty(); });
  if (bound != pods.end()) {
    hold.Promise(slot.id, (*bound)->pod->meta);
    hold.Spend(slot.id);
    return;
  }
  if (slot.pod_uid.empty() || !pods.empty()) return;  // Open, or being bound.

  const Resident* resident = cluster_.ledger.FindPod(slot.pod_uid);
  if (hooks_.is_pending(slot.pod_uid)) {
    inherited_promises_[slot.pod_uid].insert(hold.KeyOf(slot));
  } else if (resident != nullptr && (resident->slot || resident->pod->node_name() != slot.node)) {
    hold.Reopen(slot.id);
    suspect_nodes_.insert(slot.node);
  } else {
    hold.Spend(slot.id);  // For all we know, the pod ran here.
  }
}

bool Keeper::EndIfOver(Hold& hold, Time now) {
  const std::optional<Time> expiry = hold.Expiry();
  const std::string& pin = hold.spec().placement.node_name;
  const bool had_its_node = hold.was_ever_placed() || hold.spec().replaces;
  if (hold.spec().count > 0 && hold.spent() >= hold.spec().count) {
    hold.End(Hold::Phase::kClaimed, {"Claimed", "every slot has been claimed"});
  } else if (expiry && *expiry <= now) {
    const bool capped = hold.terms.max_lifetime == *expiry - hold.reservation().Start();
    hold.End(Hold::Phase::kExpired,
             {"Expired", "expired at " + api::FormatTime(*expiry) +
                             (capped ? ", by a ReservationPolicy's maxLifetime" : "")});
  } else if (!pin.empty() && had_its_node && !cluster_.nodes().Find(pin)) {
    hold.End(Hold::Phase::kFailed, {"NodeGone", fmt::format("its node {} was deleted", pin)});
  } else if (hold.spec().replaces && IsSuperfluous(cluster_, hold)) {
    hold.End(Hold::Phase::kExpired, {"NoLongerNeeded", "no replacement is left to claim it"});
  }
  return hold.HasEnded();
}

}  // namespace berth::scheduler
