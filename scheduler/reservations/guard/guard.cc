#include "scheduler/reservations/guard/guard.h"

#include <algorithm>
#include <ranges>

#include "api/device_resource.h"
#include "api/hold_on_delete.h"
#include "base/ambiguous_write.h"
#include "scheduler/reservations/hold_on_delete.h"
#include "scheduler/reservations/slot_room.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

using api::Ruling;

// How long another scheduler may take from a decision to its write.
constexpr Duration kDecisionToWrite = std::chrono::seconds(5);

bool IsCritical(const api::Pod& pod) {
  return pod.spec->priority > api::ShieldPod::kPriority && pod.spec->may_preempt;
}

// A node can't do without the one, and the other would only evict a shield.
bool IsAlwaysAdmitted(const api::Pod& pod) { return IsCritical(pod) || IsADaemon(pod); }

bool IsAnnotatedForAHold(const api::ObjectMeta& object) {
  const auto ttl = api::HoldOnDelete(object.annotations);
  return ttl && *ttl > Duration();
}

bool IsOver(const Hold& hold, Time now) {
  const std::optional<Time> expiry = Earliest(hold.Expiry(), hold.reservation().status.expires_at);
  return hold.HasEnded() || (expiry && *expiry <= now);
}

// A standby doesn't keep a hold's own terms up to date.
bool Outranks(const api::Pod& pod, const Hold& hold, const Catalog& catalog) {
  return hold.TermsIn(catalog).IsOutrankedBy(pod);
}

// Whether the node lacks, for `wanted`, any of the resources that `among` has.
bool LacksAnyOf(const Ledger& ledger, NodeIndex node, const Amounts& wanted, const Amounts& among) {
  return std::ranges::any_of(wanted, [&](Amounts::Entry it) {
    return resource::IsAllocatable(it.id) && among[it.id] > 0 &&
           it.amount > ledger.Free(it.id, node);
  });
}

// Room that a slot would give up today may be booked for after its end.
bool TakesBookedRoom(const Cluster& cluster, NodeIndex node, const Amounts& wanted) {
  const Calendar& calendar = CalendarOf(cluster);
  return std::ranges::any_of(
      calendar.PageOf(node).bookings | std::views::values, [&](const Page::Booking& booking) {
        const Forecast forecast =
            calendar.ForecastOf(node, {.window = BookedWindowOf(*booking.hold)});
        const Amounts peak = forecast.timeline.Peak();
        return std::ranges::any_of(wanted, [&](Amounts::Entry it) {
          return resource::IsAllocatable(it.id) && booking.each[it.id] > 0 &&
                 peak[it.id] + it.amount > calendar.SpareOn(node, forecast, it.id);
        });
      });
}

void SupposeGone(const Ledger& ledger, NodeIndex node, WhatIf& what_if, auto is_gone) {
  std::vector<Resident> gone;
  for (const Resident* it : ledger.PodsOn(node)) {
    if (is_gone(*it->pod)) gone.push_back(*it);
  }
  for (const Resident& it : gone) what_if.Remove(it);
}

std::string StandInUid(const std::string& uid) { return "admitted-" + uid; }

}  // namespace

Ruling Guard::Judge(const api::BindingReview& binding, Time now) {
  Step(now);
  const std::optional<NodeIndex> node = cluster_.nodes().Find(binding.node);
  if (!node) return {};
  const api::Pod* pod = FindPod(binding);
  if (pod == nullptr)
    return {HasAnythingAtStake(*node) ? Ruling::Kind::kUnsure : Ruling::Kind::kAdmit};
  if (!pod->node_name.empty() || cluster_.IsOurs(*pod)) return {};

  if (!binding.dry_run) Dismiss(pod->meta.uid);  // An earlier Binding has failed.
  if (std::optional<std::string> why = WhyNotBind(*pod, *node, now)) {
    return {Ruling::Kind::kRefuse, std::move(*why)};
  }
  if (!binding.dry_run) Admit(*pod, binding.node, now);
  return {};
}

const api::Pod* Guard::FindPod(const api::BindingReview& binding) const {
  if (!binding.uid.empty()) return cluster_.roster.Find(binding.ns, binding.uid);
  for (const Roster::Entry& it : cluster_.roster.In(binding.ns)) {
    if (it.pod->meta.name == binding.name) return it.pod.get();
  }
  return nullptr;
}

bool Guard::HasAnythingAtStake(NodeIndex node) const {
  const std::string& name = cluster_.nodes().Name(node);
  return HasHeldOrBookedRoom(cluster_, node) ||
         std::ranges::any_of(deletions_,
                             [&](const auto& it) { return it.pod->node_name == name; }) ||
         std::ranges::any_of(cluster_.ledger.PodsOn(node),
                             [&](const Resident* it) { return AsksForAHold(cluster_, *it->pod); });
}

std::optional<std::string> Guard::WhyNotBind(const api::Pod& pod, NodeIndex node, Time now) {
  if (IsAlwaysAdmitted(pod) || !HasAnythingAtStake(node)) return std::nullopt;
  WhatIf what_if(cluster_.ledger);
  const Stake stake = SupposeHolds(what_if, node, pod, now);
  api::Pod::Spec without_devices = *pod.spec;  // Those were judged when they were allocated.
  without_devices.requests = api::WithoutDevices(pod.spec->requests);
  const Amounts wanted = cluster_.ledger.Measure(without_devices);
  if (!LacksAnyOf(cluster_.ledger, node, wanted, stake.kept) &&
      !TakesBookedRoom(cluster_, node, wanted))
    return std::nullopt;
  return fmt::format(
      "{}{} is held by {}", api::kBeforeRefusedNode, cluster_.nodes().Name(node),
      stake.own != nullptr ? "Reservation " + stake.own->meta().Key() : "a Reservation");
}

// Has each slot on the node hold all that it keeps from this pod.
//
// A pod in a slot counts too, and so does one that asks for a hold: the other scheduler may have
// seen it go, and we not yet.
Guard::Stake Guard::SupposeHolds(WhatIf& what_if, NodeIndex node, const api::Pod& pod, Time now) {
  Stake stake;
  for (const auto& [hold, key] : TenantsOf(cluster_, node)) {
    const Hold::Slot& slot = *hold->Find(key);
    Amounts whole;
    // A promised slot outlasts its Reservation's end, as the pod's Binding may be on its way.
    if (HoldsRoom(cluster_, *hold, slot) && (!IsOver(*hold, now) || !slot.pod_uid.empty()) &&
        !(slot.gathering && Outranks(pod, *hold, cluster_.catalog))) {
      whole = slot.gathering ? hold->RoomOf(slot).goal : hold->RoomOf(slot).held;
      if (slot.undersized && IsLargeEnough(cluster_, node, hold->spec().size) &&
          !GoesBefore(pod, *hold, slot)) {
        whole = cluster_.ledger.Measure(PodOfSize(Max(slot.size, hold->spec().size)));
      }
      if (key.ns == pod.meta.ns) stake.own = hold;
    }
    stake.kept.Add(whole);
    const Resident* dying = slot.gathering ? DyingPredecessorOf(cluster_, *hold) : nullptr;
    what_if.Hold(key, dying != nullptr ? whole.Without(dying->amounts) : whole);
  }
  const Time* claimed = api::Find(last_claimed_, cluster_.nodes().Name(node));
  const bool was_just_claimed = claimed != nullptr && now < *claimed + api::kGuardAfterHold;
  for (const Resident* it : cluster_.ledger.PodsOn(node)) {
    if ((it->slot && was_just_claimed) || AsksForAHold(cluster_, *it->pod))
      stake.kept.Add(it->amounts);
  }
  for (const Page::Booking& it : CalendarOf(cluster_).PageOf(node).bookings | std::views::values) {
    stake.kept.Add(it.each);
    if (it.hold->meta().ns == pod.meta.ns) stake.own = it.hold;
  }
  SupposeHoldsToCome(what_if, node, stake, now);
  return stake;
}

// To the room that an undersized slot lacks. What it has left for a DaemonSet's pod is nobody
// else's.
bool Guard::GoesBefore(const api::Pod& pod, const Hold& hold, const Hold::Slot& slot) const {
  return !DaemonsOf(cluster_).AreAnyOn(slot.node) &&
         (pod.nominated_node == slot.node || Outranks(pod, hold, cluster_.catalog));
}

// A pod may be gone before the leader has made its hold, or before that has its slot.
void Guard::SupposeHoldsToCome(WhatIf& what_if, NodeIndex node, Stake& stake, Time now) {
  for (const Deletion& deletion : deletions_) {
    const api::Pod& gone = *deletion.pod;
    if (gone.node_name != cluster_.nodes().Name(node)) continue;
    if (cluster_.ledger.FindPod(gone.meta.uid) != nullptr) continue;
    const Hold* made = HoldInPlaceOf(cluster_, gone.meta);
    const bool is_to_come =
        made != nullptr ? !made->HasEnded() && made->slots().empty()
                        : HoldForReplacement(cluster_, gone, now).value_or(nullptr) != nullptr;
    if (!is_to_come) continue;
    what_if.Add({.pod = deletion.pod, .node = node});
    stake.kept.Add(cluster_.ledger.Measure(*gone.spec));
  }
}

Ruling Guard::Judge(const api::PreemptionReview& preemption, Time now) {
  Step(now);
  const Resident* found = cluster_.ledger.FindPod(preemption.victim_uid);
  if (found == nullptr || cluster_.nodes().At(found->node) == nullptr) return {};
  const Resident victim = *found;
  const api::Node& node = *cluster_.nodes().At(victim.node);
  if (!HasHeldOrBookedRoom(cluster_, victim.node) && !IsOverstated(node.meta.name, now)) return {};

  // The review doesn't say whom the eviction is for. Since 1.33 that pod is nominated at about the
  // same time; before, only afterwards.
  std::vector<const api::Pod*> suspects =
      reconciler_.precedence().Above(victim.pod->spec->priority);
  std::erase_if(suspects, [&](const api::Pod* it) {
    return cluster_.IsOurs(*it) || !it->spec->may_preempt || !it->spec->gates.empty() ||
           !it->spec->placement.Selects(node.meta) || it->spec->placement.IsRepelledBy(node.taints);
  });
  const auto is_nominated = [&](const api::Pod* it) {
    return it->nominated_node == node.meta.name;
  };
  const bool is_known = std::ranges::any_of(suspects, is_nominated);
  if (is_known)
    std::erase_if(suspects, [&](const auto* it) { return !is_nominated(it) && !IsCritical(*it); });

  std::optional<std::string> why;
  for (const api::Pod* preemptor : suspects) {
    why = WhyNotEvict(victim, *preemptor, now);
    if (!why) break;
  }
  if (why) return {Ruling::Kind::kRefuse, std::move(*why)};
  if (!is_known) return {Ruling::Kind::kUnsure};
  if (!preemption.dry_run) doomed_[preemption.victim_uid] = now;
  return {};
}

std::optional<std::string> Guard::WhyNotEvict(const Resident& victim, const api::Pod& preemptor,
                                              Time now) {
  if (IsAlwaysAdmitted(preemptor)) return std::nullopt;
  Ledger& ledger = cluster_.ledger;
  const NodeIndex node = victim.node;
  const auto is_lesser = [&](const api::Pod& it) {
    return it.spec->priority < preemptor.spec->priority;
  };
  const Amounts wanted = ledger.Measure(*preemptor.spec);

  // 1. The other scheduler counts a marker on top of the pod or the shield that it overlaps.
  if (IsOverstated(cluster_.nodes().Name(node), now)) {
    WhatIf what_if(ledger);
    SupposeGone(ledger, node, what_if, [&](const api::Pod& it) {
      return it.meta.uid != victim.pod->meta.uid &&
             (it.meta.deleted || doomed_.contains(it.meta.uid));
    });
    WhatIf holds(ledger);
    SupposeHolds(holds, node, preemptor, now);
    Cycle cycle(cluster_, reconciler_.profile(), preemptor, wanted);
    if (!cycle.PreFilter() && cycle.Fits(node)) {
      return "the pod that waits has room on this node once a Reservation's marker has gone";
    }
  }

  // 2. It takes room that a Pool's pods would give back to their slots for free. A slot yields only
  // to a pod that outranks it.
  WhatIf what_if(ledger);
  const Stake stake = SupposeHolds(what_if, node, preemptor, now);
  for (const auto& [hold, key] : TenantsOf(cluster_, node)) {
    const Room* room = ledger.FindRoom(key);
    if (!hold->IsPool() || room == nullptr || room->held.empty()) continue;
    const bool yields =
        Outranks(preemptor, *hold, cluster_.catalog) && !hold->HasASuccessorBooked(key.node);
    if (!yields && victim.slot && *victim.slot == key) {
      return "the pod's room would only go back to its Reservation";
    }
    const auto has_lesser_pod = [&](const Resident* it) { return is_lesser(*it->pod); };
    if (yields && std::ranges::any_of(room->pods, has_lesser_pod)) what_if.Release(key);
  }
  WhatIf evictions(ledger);
  SupposeGone(ledger, node, evictions, is_lesser);
  if (!LacksAnyOf(ledger, node, wanted, stake.kept)) return std::nullopt;
  return "the pod that waits would still need room that a Reservation holds";
}

bool Guard::IsOverstated(const std::string& node, Time now) {
  const auto is_marker = [](const auto& it) {
    return it.second.shield_pod.role == api::ShieldPod::Role::kMarker;
  };
  if (std::ranges::any_of(ShieldPodsOf(cluster_).At(node), is_marker)) return true;
  std::optional<Time>* marked = api::Find(marked_, node);
  if (marked == nullptr) return false;
  if (!*marked) *marked = now;
  return now < **marked + kDecisionToWrite;
}

// A stand-in takes the room, which no preemption can choose and no plugin knows for the pod.
void Guard::Admit(const api::Pod& pod, const std::string& node, Time now) {
  api::Pod stand_in{.meta = {.uid = StandInUid(pod.meta.uid)},
                    .spec = api::Pod::Spec{.priority = kStandInPriority,
                                           .requests = pod.spec->requests,
                                           .bandwidth = pod.spec->bandwidth,
                                           .ports = pod.spec->ports}};
  cluster_.ledger.SetPod(std::make_shared<const api::Pod>(std::move(stand_in)), node, std::nullopt);
  DaemonsOf(cluster_).Remove(cluster_, pod);
  admitted_[pod.meta.uid] = now + kLongestInFlight;
  admission_ends_.emplace(now + kLongestInFlight, pod.meta.uid);
}

void Guard::Dismiss(const std::string& uid) {
  const auto entry = admitted_.extract(uid);
  if (!entry) return;
  const Resident& stand_in = *cluster_.ledger.FindPod(StandInUid(entry.key()));
  // Even if the pod takes its place, since that can be preempted.
  cluster_.changes.push_back({Change::Kind::kRoomFreed, stand_in.node, stand_in.pod});
  cluster_.ledger.RemovePod(StandInUid(entry.key()));
  admission_ends_.erase({entry.mapped(), entry.key()});
}

bool Guard::IsNeeded(Time now) const {
  const auto is_live = [&](const Hold& hold) {
    return !IsOver(hold, now) && hold.spec().count > 0 &&
           (hold.spec().firm || !hold.spec().start_at || hold.reservation().Start() <= now);
  };
  const auto asks = [](const auto& workload) { return IsAnnotatedForAHold(workload->meta); };
  return !asking_.empty() ||
         std::ranges::any_of(AllHolds(cluster_) | std::views::values,
                             [&](const auto& holds) {
                               return std::ranges::any_of(holds | std::views::values, is_live);
                             }) ||
         std::ranges::any_of(cluster_.catalog.All<api::Deployment>(), asks) ||
         std::ranges::any_of(cluster_.catalog.All<api::StatefulSet>(), asks);
}

void Guard::OnBound(const Resident& resident, const PodPtr& before, Time now) {
  const api::Pod& pod = *resident.pod;
  Dismiss(pod.meta.uid);
  if (resident.slot && (!before || before->node_name.empty())) last_claimed_[pod.node_name] = now;
  if (cluster_.IsOurs(pod) && IsAnnotatedForAHold(pod.meta)) {
    asking_.insert(pod.meta.uid);
  } else {
    asking_.erase(pod.meta.uid);
  }
  if (pod.meta.deleted && !(before && before->meta.deleted) && AsksForAHold(cluster_, pod)) {
    Step(now);
    const Hold* made = HoldInPlaceOf(cluster_, pod.meta);
    if (made == nullptr || made->reservation().status.observed_generation == 0) {
      deletions_.push_back({resident.pod, now + kDepartureMemory});
    }
  }
}

void Guard::OnGone(const api::Pod& pod) {
  Dismiss(pod.meta.uid);
  asking_.erase(pod.meta.uid);
  doomed_.erase(pod.meta.uid);
}

void Guard::OnStored(const api::Reservation& reservation) {
  const auto& predecessor = reservation.spec.replaces;
  if (!predecessor || reservation.status.observed_generation == 0) return;
  std::erase_if(deletions_,
                [&](const Deletion& it) { return it.pod->meta.uid == predecessor->uid; });
}

void Guard::OnNodeGone(const std::string& node) {
  last_claimed_.erase(node);
  marked_.erase(node);
}

std::optional<Time> Guard::NextDue() const {
  return admission_ends_.empty() ? std::nullopt : std::optional(admission_ends_.begin()->first);
}

void Guard::Step(Time now) {
  while (NextDue().value_or(Time::max()) <= now)
    Dismiss(std::string(admission_ends_.begin()->second));
  while (!deletions_.empty() && deletions_.front().until <= now) deletions_.pop_front();
  std::erase_if(doomed_, [&](const auto& it) { return it.second + kDecisionToWrite <= now; });
}

}  // namespace berth::scheduler
