#pragma once

#include <ranges>
#include <string>
#include <vector>

#include "api/codec/device_class.h"
#include "api/codec/limit_range.h"
#include "api/codec/resource_claim.h"
#include "api/codec/resource_slice.h"
#include "api/codec/runtime_class.h"
#include "api/codec/value.h"
#include "api/offer.h"
#include "api/reservation.h"
#include "api/scheduler_profile.h"
#include "api/storage.h"
#include "cli/cluster.h"
#include "cli/model/claim_quota.h"
#include "cli/model/service_account.h"
#include "scheduler/framework/plugin_type.h"

namespace berth::cli {

using codec::LimitRange;
using codec::RuntimeClass;

// The one entry of a quota that counts finished pods too.
inline constexpr std::string_view kPodObjectsEntry = "count/pods";

// The objects of a cluster that bear on scheduling, at one moment.
class Snapshot {
 public:
  template <typename T>
  using Shelf = std::map<std::string, std::shared_ptr<const T>>;  // By ObjectMeta::Key.

  // Only lists. It needs nodes, pods and Reservations; any other kind that may not be listed
  // is left out, and named in `forbidden`.
  static Result<Snapshot> Read(Cluster& cluster);
  // Just what admission goes by in one namespace, as far as it may be listed.
  static Result<Snapshot> ReadForAdmission(Cluster& cluster, const std::string& ns);

  // Whether an object of the kind that is not here is not in the cluster either.
  bool HasAll(const api::Kind& kind) const;
  bool MayList(const api::Kind& kind) const;

  static bool Holds(std::string_view api_version, std::string_view kind);

  // Adds or replaces. False if the kind is none of these.
  bool Add(std::string_view api_version, std::string_view kind, codec::Value object);
  template <typename T>
  void Set(T object) {
    std::string key = object.meta.Key();
    Of<T>()[std::move(key)] = std::make_shared<const T>(std::move(object));
  }
  // Takes over the objects of `other` that it has no version of.
  void FillFrom(Snapshot other);

  template <typename T>
  Shelf<T>& Of() {
    return std::get<Shelf<T>>(shelves_);
  }
  template <typename T>
  const Shelf<T>& Of() const {
    return std::get<Shelf<T>>(shelves_);
  }
  // Pointers to those of one namespace.
  template <typename T>
  auto In(const std::string& ns) const {
    // '0' is the character after '/'.
    return std::ranges::subrange(Of<T>().lower_bound(ns + "/"), Of<T>().lower_bound(ns + "0")) |
           std::views::values;
  }
  // Null if there is none.
  template <typename T>
  std::shared_ptr<const T> Find(const std::string& key) const {
    const auto* found = api::Find(Of<T>(), key);
    return found != nullptr ? *found : nullptr;
  }

  // The objects that belong in the scheduler's catalog.
  std::vector<scheduler::AnyObject> Lookups() const;

  // The Deployment, CronJob or other workload at the top of a pod's controllers, or else the pod.
  api::OwnerReference WorkloadOf(const api::ObjectMeta& pod) const;

  std::vector<std::string> forbidden;
  api::ServerVersion server_version;  // Files don't tell it.

 private:
  // Plugins watch these, and the commands read them too.
  using SharedKinds =
      scheduler::KindList<api::PersistentVolumeClaim, api::PersistentVolume, api::StorageClass,
                          api::DeviceClass, api::ResourceSlice, api::ResourceClaim,
                          api::ResourceClaimTemplate, api::PodTemplate, LimitRange, RuntimeClass>;
  using OtherKinds =
      scheduler::KindList<api::Node, api::Pod, api::Reservation, api::SchedulerProfile,
                          api::Advertisement, api::ResourceOffer, ClaimQuota, ServiceAccount>;

  static void ForEachKind(auto visit) {
    OtherKinds::ForEach(visit);
    SharedKinds::ForEach(visit);
    scheduler::CommonKinds::ForEach(visit);
  }
  static const std::vector<scheduler::Watch>& KindsOnlyForPlugins();

  template <typename T>
  Result<> List(Cluster& cluster, const kube::Target& collection, bool essential);
  Result<> AfterList(const api::Kind& kind, Result<> listed, bool essential);
  Result<> ListFinishedPodsThatCount(Cluster& cluster);
  void Set(const scheduler::Watch& kind, codec::Value object);

  bool is_live_ = false;
  decltype(std::tuple_cat(OtherKinds::Shelves(), SharedKinds::Shelves(),
                          scheduler::CommonKinds::Shelves())) shelves_;
  std::map<std::pair<const scheduler::Watch*, std::string>, scheduler::AnyObject> for_plugins_;
};

// Whether Berth made it to gather room for a gang.
bool IsForAGang(const api::Reservation& reservation);

// In any version. Other groups have kinds named Node or Job too.
bool IsOfKind(std::string_view api_version, std::string_view name, const api::Kind& kind);

}  // namespace berth::cli
