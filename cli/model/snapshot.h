#pragma once

#include <string>
#include <vector>

#include "api/codec/value.h"
#include "api/offer.h"
#include "api/scheduler_profile.h"
#include "cli/cluster.h"
#include "scheduler/framework/cluster.h"

namespace berth::cli {

// The objects of a cluster that bear on scheduling, at one moment.
class Snapshot {
 public:
  template <typename T>
  using Shelf = std::map<std::string, std::shared_ptr<const T>>;  // By ObjectMeta::Key.

  // Only lists. It needs nodes, pods and Reservations; any other kind that may not be listed
  // is left out, and named in `forbidden`.
  static Result<Snapshot> Read(Cluster& cluster);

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
  // Null if there is none.
  template <typename T>
  std::shared_ptr<const T> Find(const std::string& key) const {
    const auto* found = api::Find(Of<T>(), key);
    return found != nullptr ? *found : nullptr;
  }

  // The Deployment, CronJob or other workload at the top of a pod's controllers, or else the pod.
  api::OwnerReference WorkloadOf(const api::ObjectMeta& pod) const;

  std::vector<std::string> forbidden;

 private:
  using OtherKinds =
      scheduler::KindList<api::Node, api::Pod, api::Reservation, api::SchedulerProfile,
                          api::Advertisement, api::ResourceOffer>;

  static void ForEachKind(auto visit) {
    OtherKinds::ForEach(visit);
    scheduler::CatalogKinds::ForEach(visit);
  }

  decltype(std::tuple_cat(OtherKinds::Shelves(), scheduler::CatalogKinds::Shelves())) shelves_;
};

// In any version. Other groups have kinds named Node or Job too.
bool IsOfKind(std::string_view api_version, std::string_view name, const api::Kind& kind);

}  // namespace berth::cli
