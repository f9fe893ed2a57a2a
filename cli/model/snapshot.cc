#include "cli/model/snapshot.h"

#include "api/codec/node.h"
#include "api/codec/offer.h"
#include "api/codec/pod.h"
#include "api/codec/reservation.h"
#include "api/codec/scheduler_profile.h"
#include "api/codec/storage.h"
#include "api/codec/workload.h"

namespace berth::cli {

template <typename T>
Result<> Snapshot::List(Cluster& cluster, const kube::Target& collection, bool essential) {
  is_live_ = true;
  Result<> listed =
      cluster.ForEach(collection, [&](codec::Value it) { Set(codec::Decode<T>(it)); });
  if (listed || listed.error().code == kube::kNotFound) return {};  // Berth may not be installed.
  if (listed.error().code != kube::kForbidden || essential) return listed;
  if (HasAll(T::kKind)) forbidden.emplace_back(T::kKind.plural);
  return {};
}

Result<> Snapshot::ListFinishedPodsThatCount(Cluster& cluster) {
  for (const auto& quota : Of<api::ResourceQuota>() | std::views::values) {
    if (std::ranges::count(quota->entries, kPodObjectsEntry, &api::ResourceQuota::Entry::name) == 0)
      continue;
    const kube::Target pods(api::Pod::kKind, quota->meta.ns);
    if (Result<> listed = List<api::Pod>(cluster, pods, false); !listed) return listed;
  }
  return {};
}

Result<Snapshot> Snapshot::Read(Cluster& cluster) {
  Snapshot snapshot;
  Result<> outcome;
  ForEachKind([&]<typename T>() {
    kube::Target all = T::kKind;
    if constexpr (std::is_same_v<T, api::Pod>) {
      all = all.With("fieldSelector", "status.phase!=Succeeded,status.phase!=Failed");
    }
    const bool essential = scheduler::KindList<api::Node, api::Pod, api::Reservation>::kHas<T>;
    if (outcome) outcome = snapshot.List<T>(cluster, all, essential);
  });
  if (outcome) outcome = snapshot.ListFinishedPodsThatCount(cluster);
  if (!outcome) return Fail(outcome.error());
  return snapshot;
}

Result<Snapshot> Snapshot::ReadForAdmission(Cluster& cluster, const std::string& ns) {
  Snapshot snapshot;
  Result<> outcome;
  scheduler::KindList<LimitRange, RuntimeClass, api::PriorityClass, api::ResourceQuota>::ForEach(
      [&]<typename T>() {
        const kube::Target all(T::kKind, T::kKind.namespaced ? ns : "");
        if (outcome) outcome = snapshot.List<T>(cluster, all, false);
      });
  if (outcome && !snapshot.Of<api::ResourceQuota>().empty()) {
    outcome = snapshot.List<api::Pod>(cluster, {api::Pod::kKind, ns}, false);
  }
  if (!outcome) return Fail(outcome.error());
  return snapshot;
}

bool Snapshot::HasAll(const api::Kind& kind) const {
  return is_live_ && std::ranges::count(forbidden, kind.plural) == 0;
}

bool Snapshot::Holds(std::string_view api_version, std::string_view kind) {
  bool known = false;
  ForEachKind([&]<typename T>() { known = known || IsOfKind(api_version, kind, T::kKind); });
  return known;
}

bool Snapshot::Add(std::string_view api_version, std::string_view kind, codec::Value object) {
  bool known = false;
  ForEachKind([&]<typename T>() {
    if (!IsOfKind(api_version, kind, T::kKind)) return;
    T decoded = codec::Decode<T>(object);
    if (!T::kKind.namespaced) decoded.meta.ns.clear();
    Set(std::move(decoded));
    known = true;
  });
  return known;
}

void Snapshot::FillFrom(Snapshot other) {
  ForEachKind([&]<typename T>() { Of<T>().merge(other.Of<T>()); });
  forbidden = std::move(other.forbidden);
  is_live_ = other.is_live_;
}

api::OwnerReference Snapshot::WorkloadOf(const api::ObjectMeta& pod) const {
  if (!pod.controller) return {"Pod", pod.name, pod.uid};
  api::OwnerReference top = *pod.controller;
  const std::string key = pod.ns + "/" + top.name;
  if (top.kind == api::Job::kKind.name) {
    if (const auto job = Find<api::Job>(key)) return job->meta.controller.value_or(top);
  } else if (top.kind == api::ReplicaSet::kKind.name) {
    if (const auto set = Find<api::ReplicaSet>(key)) return set->meta.controller.value_or(top);
    // A dump of pods alone still shows it.
    const std::string suffix = fmt::format("-{}", api::Get(pod.labels, "pod-template-hash"));
    if (top.name.ends_with(suffix)) {
      return {"Deployment", top.name.substr(0, top.name.size() - suffix.size())};
    }
  }
  return top;
}

bool IsOfKind(std::string_view api_version, std::string_view name, const api::Kind& kind) {
  const auto group_of = [](std::string_view text) { return text.substr(0, text.find('/') + 1); };
  return name == kind.name && group_of(api_version) == group_of(kind.api_version);
}

}  // namespace berth::cli
