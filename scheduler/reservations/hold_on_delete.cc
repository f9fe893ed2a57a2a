#include "scheduler/reservations/hold_on_delete.h"

#include <algorithm>
#include <ranges>

#include "api/hold_on_delete.h"
#include "api/offer_terms.h"
#include "api/storage.h"
#include "base/text.h"
#include "scheduler/reservations/slot_size.h"
#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {
namespace {

using Predecessor = api::Reservation::Predecessor;

template <typename T>
bool Is(const Predecessor& pod) {
  return pod.workload && pod.workload->kind == T::kKind.name;
}

// Null if the pod's workload is of another kind, or is gone or going.
template <typename T>
std::shared_ptr<const T> WorkloadOf(const Cluster& cluster, const std::string& ns,
                                    const Predecessor& pod) {
  const auto workload = Is<T>(pod) ? cluster.catalog.Find<T>(ns, pod.workload->name) : nullptr;
  return workload && !workload->meta.deleted ? workload : nullptr;
}

bool ComesBackByName(const Predecessor& pod) { return !pod.workload || Is<api::StatefulSet>(pod); }

int64_t CountPlaced(const Cluster& cluster, const std::string& ns, auto matches) {
  return std::ranges::count_if(cluster.roster.In(ns), [&](const Roster::Entry& entry) {
    const api::ObjectMeta& pod = entry.pod->meta;
    return !pod.deleted && matches(pod) && cluster.ledger.FindPod(pod.uid) != nullptr;
  });
}

// Whether the workload lacks a pod that no other hold is there for.
template <typename T>
bool LacksAReplica(const Cluster& cluster, const std::string& ns, const Predecessor& pod) {
  const auto workload = WorkloadOf<T>(cluster, ns, pod);
  if (!workload) return false;
  const int64_t placed = CountPlaced(cluster, ns, [&](const api::ObjectMeta& it) {
    return workload->selector.Matches(it.labels);
  });
  const int64_t held = std::ranges::count_if(HoldsIn(cluster, ns), [&](const Hold& other) {
    const auto& its = other.spec().replaces;
    return its && its->uid != pod.uid && its->workload == pod.workload && IsUnclaimed(other);
  });
  return placed + held < workload->replicas;
}

bool WantsOrdinal(const api::StatefulSet& set, std::string_view pod) {
  const int64_t ordinal = ParseInteger(pod.substr(pod.rfind('-') + 1)).value_or(-1);
  return ordinal >= set.first_ordinal && ordinal < set.first_ordinal + set.replicas;
}

// The pod's annotations, over those of its Deployment or StatefulSet.
Result<std::optional<Duration>> TimeAskedFor(const Cluster& cluster, const api::Pod& pod,
                                             const Predecessor& predecessor) {
  auto own = api::HoldOnDelete(pod.meta.annotations);
  if (!own || *own) return own;
  api::StringMap merged = pod.meta.annotations;
  KindList<api::Deployment, api::StatefulSet>::ForEach([&]<typename T>() {
    const auto workload = WorkloadOf<T>(cluster, pod.meta.ns, predecessor);
    if (workload)
      merged.insert(workload->meta.annotations.begin(), workload->meta.annotations.end());
  });
  return api::HoldOnDelete(merged);
}

bool IsTiedToItsNode(const Cluster& cluster, const api::Pod& pod) {
  const NodeTable& nodes = cluster.nodes();
  return std::ranges::any_of(pod.spec->volumes.claims, [&](const api::PodVolumes::Claim& use) {
    const auto claim = cluster.catalog.Find<api::PersistentVolumeClaim>(pod.meta.ns, use.name);
    const auto volume =
        claim ? cluster.catalog.Find<api::PersistentVolume>(claim->volume_name) : nullptr;
    return volume && volume->node_affinity && !use.ephemeral &&
           std::ranges::none_of(std::views::iota(NodeIndex{0}, nodes.rows()), [&](NodeIndex row) {
             const api::Node* other = nodes.At(row);
             return other != nullptr && other->meta.name != pod.node_name &&
                    volume->Reaches(other->meta);
           });
  });
}

bool GivesRoomBackToAPool(const Cluster& cluster, const api::Pod& pod) {
  const std::optional<SlotKey> slot = AdoptionsOf(cluster).SlotOf(pod);
  const Hold* hold = slot ? FindHold(cluster, slot->ns, slot->holder_uid) : nullptr;
  return hold != nullptr && hold->IsPool() && hold->Find(*slot) != nullptr;
}

std::vector<api::Reservation::Owner> HeirsOf(const api::Pod& pod, const Predecessor& predecessor) {
  std::vector<api::Reservation::Owner> owners;
  if (ComesBackByName(predecessor)) {
    owners.emplace_back(api::Reservation::PodName{pod.meta.name});
  } else {
    owners.emplace_back(*predecessor.workload);
  }
  const std::string_view key = api::PlaceholderOf(pod.meta.annotations);
  if (!key.empty() && !Is<api::StatefulSet>(predecessor)) {
    owners.emplace_back(api::Reservation::Placeholder{std::string(key)});
  }
  return owners;
}

}  // namespace

Predecessor PredecessorFor(const api::Pod& pod, const Catalog& catalog) {
  const ControllerChain chain(pod.meta, catalog);
  Predecessor predecessor{.name = pod.meta.name, .uid = pod.meta.uid};
  // The next Job of a CronJob replaces no pod of this one.
  const bool of_job = pod.meta.controller && pod.meta.controller->kind == api::Job::kKind.name;
  if (const auto& top = chain.above && !of_job ? chain.above : pod.meta.controller) {
    predecessor.workload = {top->kind, top->name};
  }
  return predecessor;
}

bool IsReplacementDue(const Cluster& cluster, const std::string& ns, const Predecessor& pod) {
  if (Is<api::Deployment>(pod)) return LacksAReplica<api::Deployment>(cluster, ns, pod);
  if (Is<api::ReplicaSet>(pod)) return LacksAReplica<api::ReplicaSet>(cluster, ns, pod);
  if (Is<api::Job>(pod)) return WorkloadOf<api::Job>(cluster, ns, pod) != nullptr;
  if (!ComesBackByName(pod)) return true;
  const auto set = WorkloadOf<api::StatefulSet>(cluster, ns, pod);
  return (!pod.workload || (set && WantsOrdinal(*set, pod.name))) &&
         CountPlaced(cluster, ns, [&](const api::ObjectMeta& it) { return it.name == pod.name; }) ==
             0;
}

bool AsksForAHold(const Cluster& cluster, const api::Pod& pod) {
  if (!cluster.IsOurs(pod)) return false;
  const auto ttl = TimeAskedFor(cluster, pod, PredecessorFor(pod, cluster.catalog));
  return ttl && *ttl > Duration();
}

Result<ReservationPtr> HoldForReplacement(const Cluster& cluster, const api::Pod& pod, Time now) {
  Predecessor predecessor = PredecessorFor(pod, cluster.catalog);
  const Result<std::optional<Duration>> ttl = TimeAskedFor(cluster, pod, predecessor);
  if (!ttl) return Fail("annotation {}: {}", api::kHoldKey, ttl.error().message);
  if (ttl->value_or(Duration()) == Duration()) return nullptr;
  if (!cluster.IsOurs(pod))
    return Fail("its scheduler is {}, which ignores holds", pod.spec->scheduler_name);

  const std::optional<NodeIndex> node = cluster.nodes().Find(pod.node_name);
  const bool decided = HoldInPlaceOf(cluster, pod.meta) != nullptr;
  if (!node || decided || pod.preempted || ControllerChain(pod.meta, cluster.catalog).incomplete ||
      SizeOf(*pod.spec).empty() || GivesRoomBackToAPool(cluster, pod) ||
      !IsReplacementDue(cluster, pod.meta.ns, predecessor)) {
    return nullptr;
  }
  if (api::IsVirtualNode(cluster.nodes().At(*node)->meta)) {
    return Fail("{} is a virtual node, whose room is not Berth's to hold", pod.node_name);
  }
  predecessor.has_deadline = pod.spec->quota_traits.has_deadline;
  predecessor.bound_to_node = IsTiedToItsNode(cluster, pod);
  if (cluster.nodes().At(*node)->unschedulable && !predecessor.bound_to_node) return nullptr;

  return std::make_shared<const api::Reservation>(api::Reservation{
      .meta = {.ns = pod.meta.ns,
               .name = api::DerivedName(pod.meta.name, pod.meta.uid),
               .uid = ProvisionalUid(pod.meta.uid),
               .created = now,
               .labels = {{std::string(api::kHoldOnDeleteLabel), "true"}}},
      .spec = {
          .size = SizeOf(*pod.spec),
          .placement = {.node_name = pod.node_name, .tolerations = pod.spec->placement.tolerations},
          .owners = HeirsOf(pod, predecessor),
          .ttl = *ttl,
          .priority_class = pod.spec->quota_traits.priority_class,
          .replaces = predecessor}});
}

const Hold* HoldInPlaceOf(const Cluster& cluster, const api::ObjectMeta& pod) {
  for (const Hold& hold : HoldsIn(cluster, pod.ns)) {
    if (hold.spec().replaces && hold.spec().replaces->uid == pod.uid) return &hold;
  }
  return nullptr;
}

bool IsDueForDeletion(const api::Reservation& reservation) {
  return api::IsFinal(reservation.status.phase) &&
         reservation.meta.labels.contains(api::kHoldOnDeleteLabel);
}

bool IsUnclaimed(const Hold& hold) {
  return !hold.HasEnded() && std::ranges::all_of(hold.slots() | std::views::values,
                                                 [](const auto& it) { return it.pod_uid.empty(); });
}

bool KnowsItsReplicas(const Hold& hold) {
  const Predecessor& pod = *hold.spec().replaces;
  return Is<api::Deployment>(pod) || Is<api::ReplicaSet>(pod) || Is<api::StatefulSet>(pod);
}

bool IsSuperfluous(const Cluster& cluster, const Hold& hold) {
  return IsUnclaimed(hold) && !IsReplacementDue(cluster, hold.meta().ns, *hold.spec().replaces);
}

bool IsBarredFromItsNode(Cluster& cluster, const Profile& profile, const Hold& hold) {
  return std::ranges::any_of(hold.UnspentSlots(), [&](const Hold::Slot& slot) {
    return slot.gathering &&
           !IsClosedTo(cluster.nodes().At(hold.RoomOf(slot).node), hold.spec().placement) &&
           StandingOf(cluster, profile, hold, slot) == Standing::kBarred;
  });
}

bool IsClockRunning(const Cluster& cluster, const Hold& hold) {
  const std::optional<NodeIndex> node = cluster.nodes().Find(hold.spec().placement.node_name);
  const bool awaits_node = node && hold.spec().replaces->bound_to_node &&
                           IsClosedTo(cluster.nodes().At(*node), hold.spec().placement);
  return !awaits_node && DyingPredecessorOf(cluster, hold) == nullptr;
}

}  // namespace berth::scheduler
