#include "e2e/chaos/aftermath.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "api/codec/gang.h"
#include "api/codec/pod.h"
#include "api/codec/reservation.h"
#include "api/shield_pod.h"
#include "e2e/chaos/batch.h"
#include "e2e/chaos/batch_checks.h"
#include "e2e/chaos/manifests.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"

namespace berth::chaos {
namespace {

using Pods = std::vector<api::Pod>;
using MillicoresByNode = std::map<std::string, int64_t>;

// A teardown may wait out a create that the last fault left in doubt, for up to two minutes.
constexpr Duration kPatienceWithTeardown = std::chrono::minutes(2) + std::chrono::seconds(30);

// By default it gives up before the queue's safety net could hide a lost wake-up.
Result<> Eventually(const std::function<Result<>()>& check, Duration patience = lab::kPatience) {
  Result<> outcome;
  lab::WaitUntil([&] { return (outcome = check()).has_value(); }, patience);
  return outcome;
}

MillicoresByNode IdleInSlots(const std::vector<api::Reservation>& reservations) {
  MillicoresByNode idle;
  for (const api::Reservation& reservation : reservations) {
    const api::Reservation::Status& status = reservation.status;
    for (size_t i = 0; i < status.slots.size(); ++i) {
      const api::Reservation::Slot& slot = status.slots[i];
      if (!slot.pod_uid.empty() || slot.gathering) continue;
      idle[slot.node] += slot.size.Without(status.usage[i].claimed)[api::kCpu];
    }
  }
  return idle;
}

// What is neither used, held nor being gathered. It may be below zero.
Result<MillicoresByNode> FreeRoom(const Pods& pods,
                                  const std::vector<api::Reservation>& reservations) {
  MillicoresByNode free;
  for (int i = 0; i < kNodeCount; ++i) free[fmt::format("node-{}", i)] = kNodeMillicores;
  for (const api::Pod& pod : pods) {
    if (int64_t* left = api::Find(free, pod.node_name)) *left -= pod.spec->requests[api::kCpu];
  }
  for (const auto& [node, held] : IdleInSlots(reservations)) {
    if (node == kPooled) continue;
    free.at(node) -= held;
    if (free.at(node) < 0 && held > 0) return Fail("a slot on {} lacks its room", node);
  }
  for (const api::Reservation& reservation : reservations) {
    for (const api::Reservation::Slot& slot : reservation.status.slots) {
      int64_t* left = api::Find(free, slot.node);
      if (slot.gathering && left != nullptr) *left -= slot.size[api::kCpu];
    }
  }
  return free;
}

Result<> CheckRoom(const Pods& pods, const MillicoresByNode& free) {
  const int64_t most = std::ranges::max(free | std::views::values);
  for (const api::Pod& pod : pods) {
    // A delete that the churn's end cut short leaves a pod that no scheduler may bind.
    const bool waits = pod.node_name.empty() && !pod.meta.deleted &&
                       pod.spec->scheduler_name == "berth" && pod.meta.ns == kLocalNamespace;
    if (waits && pod.spec->requests[api::kCpu] <= most) {
      return Fail("pod {} waits, though a node has {}m free: {}", pod.meta.name, most,
                  pod.not_scheduled ? pod.not_scheduled->message : "it has no condition");
    }
  }
  return {};
}

// An owner that waits is not counted beside its slot, and pods alone may pass the quota here.
Result<> CheckQuota(const Pods& pods, std::vector<api::Reservation> reservations) {
  std::erase_if(reservations, [](const auto& it) { return it.meta.ns != kLimitedNamespace; });
  int64_t idle = 0;
  for (const int64_t held : IdleInSlots(reservations) | std::views::values) idle += held;
  int64_t bound = 0;
  int64_t waiting = 0;
  for (const api::Pod& pod : pods) {
    if (pod.meta.ns != kLimitedNamespace) continue;
    (pod.node_name.empty() ? waiting : bound) += pod.spec->requests[api::kCpu];
  }
  if (idle <= waiting || bound + idle <= kQuotaMillicores) return {};
  return Fail("past its quota, a namespace has {}m in pods and {}m held idle", bound, idle);
}

Result<> CheckShielded(const std::vector<api::Reservation>& reservations) {
  for (const auto& [meta, spec, status, errors] : reservations) {
    if (spec.replaces) return Fail("the hold on delete {} outlives its time", meta.name);
    const api::Condition* ready = api::FindCondition(status.conditions, "Ready");
    if (ready == nullptr) return Fail("Reservation {} has no status", meta.name);
    if (status.phase == api::Reservation::Phase::kHeld && !ready->IsTrue()) {
      return Fail("Reservation {} is held, but not Ready: {}", meta.name, ready->message);
    }
  }
  return {};
}

Result<> CheckBooks(Arena& arena, const Pods& pods) {
  const int64_t bound =
      std::ranges::count_if(pods, [](const api::Pod& pod) { return !pod.node_name.empty(); });
  const Result<Replica*> leader = arena.AwaitLeader();
  if (!leader) return Fail(leader.error());
  const auto counted = (*leader)->Metric(R"(scheduler_cache_size{type="pods"})");
  if (counted != bound) {
    return Fail("the leader counts {} pods, and {} are bound", counted.value_or(0), bound);
  }
  return {};
}

template <typename T>
Result<> AddGangKeys(Arena& arena, const auto& joining, std::set<std::string>& keys) {
  return arena.List<T>().map([&](const std::vector<T>& groups) {
    for (const T& it : groups) keys.insert(api::GangKeyOf(joining(it.meta)));
  });
}

Result<std::set<std::string>> GangsWithAPodGroup(Arena& arena) {
  using Meta = api::ObjectMeta;
  const auto by_label = [](const Meta& it) {
    return Meta{.ns = it.ns, .labels = {{std::string(api::kPodGroupKey), it.name}}};
  };
  const auto by_annotation = [](const Meta& it) {
    return Meta{.ns = it.ns, .annotations = {{std::string(api::kVolcanoGroupKey), it.name}}};
  };
  std::set<std::string> keys;
  return AddGangKeys<api::PodGroup>(arena, by_label, keys)
      .and_then([&] { return AddGangKeys<api::VolcanoPodGroup>(arena, by_annotation, keys); })
      .map([&] { return keys; });
}

Result<> CheckRest(Arena& arena) {
  Result<Pods> pods = arena.List<api::Pod>();
  if (!pods) return Fail(pods.error());
  const auto reservations = arena.List<api::Reservation>();
  if (!reservations) return Fail(reservations.error());
  std::erase_if(*pods, [](const api::Pod& pod) {
    return pod.finished || pod.meta.labels.contains(api::ShieldPod::kShieldLabel);
  });
  const Result<std::set<std::string>> pod_groups = GangsWithAPodGroup(arena);
  if (!pod_groups) return Fail(pod_groups.error());
  const Result<MillicoresByNode> free = FreeRoom(*pods, *reservations);
  if (!free) return Fail(free.error());
  return CheckShielded(*reservations)
      .and_then([&] { return CheckRoom(*pods, *free); })
      .and_then([&] { return CheckGangs(*pods, *reservations, *pod_groups, *free); })
      .and_then([&] { return CheckGroups(*reservations); })
      .and_then([&] { return CheckQuota(*pods, *reservations); })
      .and_then([&] { return CheckBooks(arena, *pods); });
}

Result<> CheckGone(const lab::Kubectl& kubectl, lab::Arguments what) {
  what.insert(what.begin(), {"get", "--ignore-not-found", "--output=yaml"});
  const Result<std::string> left = kubectl(what);
  if (left && !left->empty()) return Fail("these are left over:\n{}", *left);
  return lab::Succeeded(left);
}

Result<> CheckNothingLeft(Arena& arena) {
  const lab::Kubectl home = arena.home().kubectl();
  Result<> gone = arena.ReviveReplicas();
  if (gone) gone = CheckGone(home, {"pods,reservations,resourceoffers", "--all-namespaces"});
  if (gone) gone = CheckGone(home, {"nodes", "--selector=liqo.io/type"});
  if (gone) gone = CheckGone(arena.peer().kubectl(), {"pods,secrets,configmaps"});
  if (!gone) return gone;
  const Result<std::string> leases = home.In("kube-node-lease")({"get", "leases", "--output=name"});
  if (leases && leases->find("liqo-") != std::string::npos) {
    return Fail("a virtual node's Lease is left over:\n{}", *leases);
  }
  return lab::Succeeded(leases);
}

}  // namespace

Result<> AwaitRest(Arena& arena) {
  return Eventually([&] { return CheckRest(arena); });
}

Result<> AwaitNoLeaks(Arena& arena) {
  const lab::Kubectl kubectl = arena.home().kubectl();
  Result<> done = lab::Succeeded(
      kubectl({"delete", "reservations,resourceoffers", "--all-namespaces",
               "--selector=!berth.dev/hold-on-delete,!berth.dev/gang", "--wait=false"}));
  // At once, since no garbage collector here removes the pods of a node that has gone.
  for (const std::string_view ns :
       {kLocalNamespace, kOffloadingNamespace, kLimitedNamespace, kPooled, kBatchNamespace}) {
    const std::string all = fmt::format("/api/v1/namespaces/{}/pods?gracePeriodSeconds=0", ns);
    if (done) done = lab::Succeeded(kubectl({"delete", "--raw", all}));
  }
  if (done) done = Eventually([&] { return CheckNothingLeft(arena); }, kPatienceWithTeardown);

  std::string fillers;
  for (int i = 0; i < kNodeCount; ++i) {
    fillers += PlainPod(fmt::format("filler-{}", i), kNodeMillicores);
  }
  if (done) done = lab::Succeeded(kubectl({"create", "--filename=-"}, fillers));
  return done.and_then([&] { return AwaitRest(arena); });
}

}  // namespace berth::chaos
