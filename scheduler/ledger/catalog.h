#pragma once

#include <map>
#include <memory>
#include <ranges>
#include <string>
#include <tuple>

#include "api/quota.h"
#include "api/reservation_policy.h"
#include "api/storage.h"
#include "api/workload.h"

namespace berth::scheduler {

template <typename... Kinds>
struct KindList {
  template <typename T>
  static constexpr bool kHas = (std::is_same_v<T, Kinds> || ...);

  static bool Has(const api::Kind& kind) { return ((kind.name == Kinds::kKind.name) || ...); }

  // Calls `visit.operator()<T>()` for each kind.
  static void ForEach(auto visit) { (visit.template operator()<Kinds>(), ...); }

  using Shelves = std::tuple<std::map<std::string, std::shared_ptr<const Kinds>>...>;
};

// To give plugins another kind, add it here and to Berth's role.
using CatalogKinds =
    KindList<api::Namespace, api::Job, api::ReplicaSet, api::Deployment, api::StatefulSet,
             api::ReplicationController, api::Service, api::NetworkPolicy, api::PodDisruptionBudget,
             api::PriorityClass, api::ResourceQuota, api::ReservationPolicy,
             api::PersistentVolumeClaim, api::PersistentVolume, api::StorageClass, api::CsiNode,
             api::CsiDriver, api::CsiStorageCapacity, api::VolumeAttachment>;

template <typename T>
concept Cataloged = CatalogKinds::kHas<T>;

// The objects that plugins look up but that take no room, by ObjectMeta::Key.
class Catalog {
 public:
  template <Cataloged T>
  using Shelf = std::map<std::string, std::shared_ptr<const T>>;

  template <Cataloged T>
  void Set(const std::shared_ptr<const T>& object) {
    std::get<Shelf<T>>(shelves_)[object->meta.Key()] = object;
  }

  template <Cataloged T>
  void Remove(const T& object) {
    std::get<Shelf<T>>(shelves_).erase(object.meta.Key());
  }

  // Null if there is none.
  template <Cataloged T>
  std::shared_ptr<const T> Find(const std::string& key) const {
    const auto* found = api::Find(std::get<Shelf<T>>(shelves_), key);
    return found != nullptr ? *found : nullptr;
  }

  template <Cataloged T>
  std::shared_ptr<const T> Find(const std::string& ns, const std::string& name) const {
    return Find<T>(ns + "/" + name);
  }

  template <Cataloged T>
  auto All() const {
    return std::get<Shelf<T>>(shelves_) | std::views::values;
  }

  template <Cataloged T>
  auto In(const std::string& ns) const {
    const Shelf<T>& shelf = std::get<Shelf<T>>(shelves_);
    // '0' is the character after '/'.
    return std::ranges::subrange(shelf.lower_bound(ns + "/"), shelf.lower_bound(ns + "0")) |
           std::views::values;
  }

 private:
  CatalogKinds::Shelves shelves_;
};

}  // namespace berth::scheduler
