#include "scheduler/reservations/shields/demands.h"

#include <algorithm>
#include <ranges>

#include "api/offer_terms.h"

namespace berth::scheduler {
namespace {

constexpr std::string_view kWaitingForANode = "WaitingForNode";

// After this, owners ask for themselves again, since there may be nodes for them but none for their
// slots. Cluster Autoscaler gives up on a node after as long.
constexpr Duration kPatienceOfOwners = std::chrono::minutes(15);

// Nothing tells when a refused pending shield is forgotten as no longer wanted.
constexpr Duration kRecheckOfRefusals = std::chrono::seconds(5);

bool IsAnyRefused(const ShieldPodSet::ByName& pending) {
  return std::ranges::any_of(pending, [](const auto& it) { return !it.second.refusal.empty(); });
}

// A ripe slot needs no node, and nor does the owner that will have it.
int64_t CountAwaited(const Hold& hold) { return hold.remarks.fit_nowhere + hold.CountRipe(); }

Time ShortSince(const Hold& hold, Time now) {
  const api::Condition* ready = api::FindCondition(hold.reservation().status.conditions, "Ready");
  if (ready == nullptr || ready->IsTrue()) return now;
  return std::max(ready->last_transition, hold.reservation().Start());
}

}  // namespace

void Demands::OnReview(const Hold& hold) {
  if (!ShieldPodsOf(cluster_).enabled || (CountAwaited(hold) == 0 && holds_.empty())) return;
  std::string key = hold.meta().Key();
  if (CountAwaited(hold) == 0 && !holds_.contains(key)) return;
  Asker& asker = holds_[key];
  asker.ns = hold.meta().ns;
  if (CountAwaited(hold) > 0) asker.uid = hold.meta().uid;  // Not a namesake's that has gone.
  asker.demand.reset();
  holds_to_update_.insert(std::move(key));
}

void Demands::OnPodChanged(const api::Pod& pod) {
  if (!ShieldPodsOf(cluster_).enabled) return;
  const bool may_want_a_shield = pod.not_scheduled && cluster_.IsOurs(pod) &&
                                 cluster_.nodes().Label(api::kTermsLabel).values.size() > 1;
  if (may_want_a_shield || pod_places_.contains(pod.meta.uid))
    pods_to_update_[pod.meta.uid] = pod.meta.ns;

  if (holds_.empty()) return;
  // '0' is the character after '/'.
  for (const auto& [key, asker] : std::ranges::subrange(holds_.lower_bound(pod.meta.ns + "/"),
                                                        holds_.lower_bound(pod.meta.ns + "0"))) {
    const Hold* hold = FindHold(cluster_, asker.ns, asker.uid);
    if (asker.seating.owners.contains(pod.meta.uid) ||
        (asker.seating.HasRoomFor(pod) && hold != nullptr && WouldClaim(cluster_, *hold, pod))) {
      holds_to_update_.insert(key);
    }
  }
}

void Demands::OnPendingShieldChanged(const api::ShieldPod& pending) {
  if (holds_.contains(pending.reservation)) holds_to_update_.insert(pending.reservation);
}

std::optional<Time> Demands::NextDue() const {
  if (!holds_to_update_.empty() || !pods_to_update_.empty()) return Time();
  return alarms_.empty() ? std::nullopt : std::optional(alarms_.begin()->first);
}

void Demands::Step(Time now) {
  if (!holds_to_update_.empty()) {
    UpdateHold(holds_to_update_.extract(holds_to_update_.begin()).value(), now);
  } else if (!pods_to_update_.empty()) {
    const auto pod = pods_to_update_.extract(pods_to_update_.begin());
    UpdatePod(pod.key(), pod.mapped());
  } else {
    UpdateHold(std::string(alarms_.begin()->second), now);
  }
}

void Demands::UpdateHold(const std::string& key, Time now) {
  Asker& asker = holds_.at(key);
  if (const auto alarm = std::exchange(asker.alarm, std::nullopt)) alarms_.erase({*alarm, key});
  const Hold* hold = FindHold(cluster_, asker.ns, asker.uid);
  const int64_t slots = hold != nullptr && !hold->HasEnded() ? SlotsToSeat(*hold) : 0;
  if (slots == 0 && (hold == nullptr || hold->remarks.fit_nowhere == 0)) {
    Silence(asker.seating.owners, {}, nullptr);
    Publish(key, std::nullopt);
    holds_.erase(key);
    return;
  }

  if (!asker.demand || asker.demand->until.value_or(Time::max()) <= now)
    asker.demand = DemandOfHold::For(cluster_, *hold, now);
  const Time patience_ends = ShortSince(*hold, now) + kPatienceOfOwners;
  const bool is_asking = asker.demand->demand.count > 0 || hold->remarks.fit_nowhere == 0;
  const int64_t seats = is_asking && now < patience_ends ? asker.demand->most_seats : 0;
  Seating seating = Seating::Of(cluster_, *hold, std::min(slots, seats), asker.seating);
  Demand demand = asker.demand->demand;
  demand.count = std::max<int64_t>(demand.count - seating.slots_that_owners_ask_for, 0);
  Silence(asker.seating.owners,
          asker.demand->is_misleading ? std::set<std::string>() : seating.owners, hold);
  asker.seating = std::move(seating);
  Publish(key, std::move(demand));

  asker.alarm =
      now < patience_ends ? Earliest(patience_ends, asker.demand->until) : asker.demand->until;
  if (IsAnyRefused(ShieldPodsOf(cluster_).At(key)))
    asker.alarm = Earliest(asker.alarm, now + kRecheckOfRefusals);
  if (asker.alarm) alarms_.emplace(*asker.alarm, key);
}

// A pending shield that is no longer needed goes on asking until it has gone. None asks while they
// are refused.
int64_t Demands::SlotsToSeat(const Hold& hold) const {
  const ShieldPodSet::ByName& pending = ShieldPodsOf(cluster_).At(hold.meta().Key());
  if (IsAnyRefused(pending)) return 0;
  const int64_t lingering = std::ranges::count_if(pending | std::views::values, [](const auto& it) {
    return it.seen && !it.shield_pod.meta.deleted;
  });
  return std::min(std::max(CountAwaited(hold), lingering), hold.spec().count);
}

void Demands::Silence(const std::set<std::string>& before, const std::set<std::string>& owners,
                      const Hold* hold) {
  for (const std::string& uid : before) {
    const SpokenFor* it = api::Find(cluster_.spoken_for, uid);
    if (owners.contains(uid) || it == nullptr || it->reason != kWaitingForSlot) continue;
    cluster_.spoken_for.erase(uid);
    hooks_.retry(uid);
  }
  for (const std::string& uid : owners) {
    SpokenFor& it = cluster_.spoken_for[uid];
    if (it.reason == kWaitingForSlot) continue;
    it = {kWaitingForSlot, SeatRemark(*hold)};
    hooks_.retry(uid);
  }
}

void Demands::UpdatePod(const std::string& uid, const std::string& ns) {
  const api::Pod* pod = cluster_.roster.Find(ns, uid);
  const SpokenFor* before = api::Find(cluster_.spoken_for, uid);
  const bool has_a_seat = before != nullptr && before->reason == kWaitingForSlot;
  std::optional<Demand> demand;
  if (pod != nullptr && pod->not_scheduled && !has_a_seat && WaitsForRoom(cluster_, *pod))
    demand = DemandOfPod(cluster_, *pod);

  if (demand.has_value() != (before != nullptr) && !has_a_seat) {
    if (demand) {
      cluster_.spoken_for[uid] = {
          kWaitingForANode,
          "A pending shield asks autoscalers for its room, as they take it to fit a virtual node."};
    } else {
      cluster_.spoken_for.erase(uid);
    }
    hooks_.retry(uid);
  }
  if (demand) {
    if (pod->not_scheduled->reason != kWaitingForANode) demand->count = 0;
    const std::string& place = pod_places_[uid] = demand->first.place();
    Publish(place, std::move(demand));
  } else if (const auto place = pod_places_.extract(uid)) {
    // A newer pod of the same name may have the place by now.
    const Demand* shown = api::Find(ShieldPodsOf(cluster_).demands, place.mapped());
    if (shown != nullptr && shown->identity.starts_with(uid)) Publish(place.mapped(), std::nullopt);
  }
}

void Demands::Publish(const std::string& place, std::optional<Demand> demand) {
  auto& demands = ShieldPodsOf(cluster_).demands;
  demand ? (void)demands.insert_or_assign(place, std::move(*demand)) : (void)demands.erase(place);
  hooks_.on_changed(place);
}

}  // namespace berth::scheduler
