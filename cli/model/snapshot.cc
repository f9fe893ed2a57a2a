#include "cli/model/snapshot.h"

#include "api/codec/node.h"
#include "api/codec/offer.h"
#include "api/codec/pod.h"
#include "api/codec/reservation.h"
#include "api/codec/scheduler_profile.h"
#include "api/codec/server_version.h"
#include "api/codec/storage.h"
#include "api/codec/workload.h"
#include "api/gang.h"
#include "scheduler/config/built_in.h"
#include "scheduler/framework/watch.h"

namespace berth::cli {
namespace {

// Two projects have podgroups.
std::string UnambiguousPluralOf(const api::Kind& kind) {
  if (kind.plural != api::PodGroup::kKind.plural) return std::string(kind.plural);
  return fmt::format("{}.{}", kind.plural, kind.api_version.substr(0, kind.api_version.find('/')));
}

}  // namespace

const std::vector<scheduler::Watch>& Snapshot::KindsOnlyForPlugins() {
  static const std::vector<scheduler::Watch> kKinds = [] {
    std::vector<scheduler::Watch> kinds = scheduler::ProgramPlugins().Watches();
    SharedKinds::ForEach([&]<typename T>() {
      std::erase_if(kinds, [](const auto& it) { return it.decode == scheduler::DecodeAny<T>; });
    });
    return kinds;
  }();
  return kKinds;
}

template <typename T>
Result<> Snapshot::List(Cluster& cluster, const kube::Target& collection, bool essential) {
  const auto set = [&](codec::Value it) { Set(codec::Decode<T>(it)); };
  return AfterList(T::kKind, cluster.ForEach(collection, set), essential);
}

Result<> Snapshot::AfterList(const api::Kind& kind, Result<> listed, bool essential) {
  is_live_ = true;
  if (listed || listed.error().code == kube::kNotFound) return {};  // Berth may not be installed.
  if (listed.error().code != kube::kForbidden || essential) return listed;
  if (HasAll(kind)) forbidden.push_back(UnambiguousPluralOf(kind));
  return {};
}

void Snapshot::Set(const scheduler::Watch& kind, codec::Value object) {
  const scheduler::AnyObject decoded = kind.decode(object);
  const std::pair key(&kind, decoded.meta.Key());
  for_plugins_.erase(key);
  for_plugins_.emplace(key, decoded);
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
  for (const scheduler::Watch& watch : KindsOnlyForPlugins()) {
    const auto set = [&](codec::Value it) { snapshot.Set(watch, it); };
    if (outcome) outcome = snapshot.AfterList(watch.kind, cluster.ForEach(watch.kind, set), false);
  }
  if (outcome) outcome = snapshot.ListFinishedPodsThatCount(cluster);
  if (!outcome) return Fail(outcome.error());
  // Berth itself also carries on without it.
  (void)cluster.Read(kube::Target::Version(), [&](codec::Value reply) {
    snapshot.server_version = codec::Decode<api::ServerVersion>(reply);
  });
  return snapshot;
}

Result<Snapshot> Snapshot::ReadForAdmission(Cluster& cluster, const std::string& ns) {
  Snapshot snapshot;
  Result<> outcome;
  scheduler::KindList<LimitRange, RuntimeClass, ServiceAccount, api::PriorityClass,
                      api::DeviceClass, api::ResourceQuota>::ForEach([&]<typename T>() {
    const kube::Target all(T::kKind, T::kKind.namespaced ? ns : "");
    if (outcome) outcome = snapshot.List<T>(cluster, all, false);
  });
  if (outcome && !snapshot.Of<api::ResourceQuota>().empty()) {
    outcome = snapshot.List<api::Pod>(cluster, {api::Pod::kKind, ns}, false);
  }
  if (!outcome) return Fail(outcome.error());
  return snapshot;
}

bool Snapshot::HasAll(const api::Kind& kind) const { return is_live_ && MayList(kind); }

bool Snapshot::MayList(const api::Kind& kind) const {
  return std::ranges::count(forbidden, UnambiguousPluralOf(kind)) == 0;
}

bool Snapshot::Holds(std::string_view api_version, std::string_view kind) {
  bool known = false;
  ForEachKind([&]<typename T>() { known = known || IsOfKind(api_version, kind, T::kKind); });
  return known || std::ranges::any_of(KindsOnlyForPlugins(), [&](const scheduler::Watch& it) {
           return IsOfKind(api_version, kind, it.kind);
         });
}

bool Snapshot::Add(std::string_view api_version, std::string_view kind, codec::Value object) {
  ForEachKind([&]<typename T>() {
    if (IsOfKind(api_version, kind, T::kKind)) Set(scheduler::DecodeInScope<T>(object));
  });
  for (const scheduler::Watch& watch : KindsOnlyForPlugins()) {
    if (IsOfKind(api_version, kind, watch.kind)) Set(watch, object);
  }
  return Holds(api_version, kind);
}

void Snapshot::FillFrom(Snapshot other) {
  ForEachKind([&]<typename T>() { Of<T>().merge(other.Of<T>()); });
  for_plugins_.merge(other.for_plugins_);
  forbidden = std::move(other.forbidden);
  server_version = std::move(other.server_version);
  is_live_ = other.is_live_;
}

std::vector<scheduler::AnyObject> Snapshot::Lookups() const {
  std::vector<scheduler::AnyObject> objects;
  const auto add = [&]<typename T>() {
    for (const auto& object : Of<T>() | std::views::values) objects.emplace_back(object);
  };
  scheduler::CommonKinds::ForEach(add);
  SharedKinds::ForEach(add);
  for (const auto& object : for_plugins_ | std::views::values) objects.push_back(object);
  return objects;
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

bool IsForAGang(const api::Reservation& reservation) {
  const api::ObjectMeta& meta = reservation.meta;
  return meta.labels.contains(api::kGathersForKey) &&
         api::Get(meta.annotations, api::kGathersForKey).starts_with(meta.ns + "/");
}

bool IsOfKind(std::string_view api_version, std::string_view name, const api::Kind& kind) {
  const auto group_of = [](std::string_view text) { return text.substr(0, text.find('/') + 1); };
  return name == kind.name && group_of(api_version) == group_of(kind.api_version);
}

}  // namespace berth::cli
