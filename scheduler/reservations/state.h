#pragma once

#include <map>
#include <ranges>
#include <string>

#include "scheduler/framework/cycle.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/daemons.h"
#include "scheduler/reservations/decisions.h"
#include "scheduler/reservations/hold.h"
#include "scheduler/reservations/owner_index.h"
#include "scheduler/reservations/shields/shield_pod_set.h"
#include "scheduler/reservations/use_counts.h"

namespace berth::scheduler {

using HoldsByUid = std::map<std::string, Hold>;

// Of a pod that is in the ledger but doesn't exist, so that no preemption chooses it.
inline constexpr int64_t kStandInPriority = INT32_MAX;

// In the Cluster's state.
struct ReservationState : PodObserver {
  explicit ReservationState(Cluster& cluster)
      : adoptions(cluster.ledger), shield_pods(cluster.ledger, CalendarOf(cluster)) {}

  void OnAdded(const Resident& pod) override { TellTheHoldOf(pod); }
  void OnRemoved(const Resident& pod) override { TellTheHoldOf(pod); }
  void TellTheHoldOf(const Resident& pod) {
    HoldsByUid* in_namespace = pod.slot ? api::Find(holds, pod.slot->ns) : nullptr;
    Hold* hold = in_namespace != nullptr ? api::Find(*in_namespace, pod.slot->holder_uid) : nullptr;
    if (hold != nullptr) hold->NoteChange(pod.slot->id);
  }

  Adoptions adoptions;
  std::map<std::string, HoldsByUid> holds;              // By namespace.
  OwnerIndex owners;                                    // Of `holds`.
  std::map<std::string, std::set<std::string>> groups;  // UIDs of `holds`, by GroupKeyOf.
  // The namespace and UID of each hold that is `like` a pod which HeedsOtherPods, or once was.
  std::set<std::pair<std::string, std::string>> heeding_pods;
  UseCounts use_counts;
  ShieldPodSet shield_pods;
  WaitingDaemons daemons;
  std::vector<std::string> startup_taints;     // An admin's, beside the well-known ones.
  std::map<std::string, ProfilePtr> profiles;  // By name.
};

// What each of these returns is const if the cluster is.

auto& AllHolds(auto& cluster) { return cluster.template State<ReservationState>().holds; }
auto& OwnersOf(auto& cluster) { return cluster.template State<ReservationState>().owners; }
auto& ShieldPodsOf(auto& cluster) { return cluster.template State<ReservationState>().shield_pods; }
auto& AdoptionsOf(auto& cluster) { return cluster.template State<ReservationState>().adoptions; }
auto& DaemonsOf(auto& cluster) { return cluster.template State<ReservationState>().daemons; }
auto& UseCountsOf(auto& cluster) { return cluster.template State<ReservationState>().use_counts; }

inline const NamespaceUse& UseOf(const Cluster& cluster, const std::string& ns) {
  return UseCountsOf(cluster).Of(cluster, ns);
}

// Empty unless it is in a group.
inline std::string GroupKeyOf(const Hold& hold) {
  return hold.spec().group ? hold.meta().ns + "/" + hold.spec().group->name : "";
}

inline bool AreInOneGroup(const Hold& a, const Hold& b) {
  return a.spec().group && b.spec().group && a.spec().group->name == b.spec().group->name &&
         a.meta().ns == b.meta().ns;
}

auto HoldsIn(auto& cluster, const std::string& ns) {
  auto* holds = api::Find(AllHolds(cluster), ns);
  using Range = std::ranges::subrange<decltype(holds->begin())>;
  return (holds != nullptr ? Range(*holds) : Range()) | std::views::values;
}

// Null if there is none.
auto* FindHold(auto& cluster, const std::string& ns, const std::string& uid) {
  auto* in_namespace = api::Find(AllHolds(cluster), ns);
  return in_namespace != nullptr ? api::Find(*in_namespace, uid) : nullptr;
}

inline const Hold::Slot* FindSlot(const Cluster& cluster, const SlotKey& key) {
  const Hold* hold = FindHold(cluster, key.ns, key.holder_uid);
  return hold != nullptr ? hold->Find(key) : nullptr;
}

inline bool HasHeldOrBookedRoom(const Cluster& cluster, NodeIndex node) {
  return !cluster.ledger.SlotsOn(node).empty() ||
         !CalendarOf(cluster).PageOf(node).bookings.empty();
}

inline bool WouldClaim(const Cluster& cluster, const Hold& hold, const api::Pod& pod) {
  return cluster.IsOurs(pod) && hold.IsOwner(ControllerChain(pod.meta, cluster.catalog)) &&
         api::ClaimPolicyOf(pod.meta.annotations) != api::ClaimPolicy::kNever;
}

// Those that the pod owns, by UID.
auto HoldsOwnedBy(auto& cluster, const ControllerChain& chain) {
  std::vector<decltype(FindHold(cluster, {}, {}))> owned;
  for (const std::string& uid : OwnersOf(cluster).Candidates(chain)) {
    auto* hold = FindHold(cluster, chain.pod.ns, uid);
    if (hold != nullptr && hold->IsOwner(chain)) owned.push_back(hold);
  }
  return owned;
}

}  // namespace berth::scheduler
