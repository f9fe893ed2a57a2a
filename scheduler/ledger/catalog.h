#pragma once

#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <string>
#include <tuple>
#include <typeinfo>
#include <utility>

#include "api/quota.h"
#include "api/workload.h"
#include "base/type_map.h"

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

// These are always in the catalog. A plugin's descriptor adds others, as `watches`.
using CommonKinds =
    KindList<api::Namespace, api::Job, api::ReplicaSet, api::Deployment, api::StatefulSet,
             api::ReplicationController, api::Service, api::NetworkPolicy, api::PodDisruptionBudget,
             api::PriorityClass, api::ResourceQuota>;

// A struct with `static constexpr api::Kind kKind` and `api::ObjectMeta meta`.
template <typename T>
concept Cataloged = requires(T object) {
  T::kKind.name;
  object.meta.uid;
};

// The objects that plugins look up but that take no room, by ObjectMeta::Key.
class Catalog {
 public:
  template <Cataloged T>
  using Shelf = std::map<std::string, std::shared_ptr<const T>>;

  // Says whether the object is new, or its spec has changed.
  template <Cataloged T>
  bool Set(const std::shared_ptr<const T>& object) {
    const auto old = std::exchange(shelves_.Get<Shelf<T>>()[object->meta.Key()], object);
    if (old) Disown(*old);
    if (object->meta.controller) shelves_.Get<Children<T>>().links.insert(LinkOf(object->meta));
    if constexpr (requires { object->HasSpecOf(*old); }) {
      return !old || !object->HasSpecOf(*old);
    } else {
      return !old || old->meta.generation != object->meta.generation;
    }
  }

  template <Cataloged T>
  void Remove(const T& object) {
    if (const auto old = shelves_.Get<Shelf<T>>().extract(object.meta.Key())) Disown(*old.mapped());
  }

  // Null if there is none.
  template <Cataloged T>
  std::shared_ptr<const T> Find(const std::string& key) const {
    const auto* found = api::Find(shelves_.Read<Shelf<T>>(), key);
    return found != nullptr ? *found : nullptr;
  }

  template <Cataloged T>
  std::shared_ptr<const T> Find(const std::string& ns, const std::string& name) const {
    return Find<T>(ns + "/" + name);
  }

  template <Cataloged T>
  auto All() const {
    return shelves_.Read<Shelf<T>>() | std::views::values;
  }

  template <Cataloged T>
  auto In(const std::string& ns) const {
    const auto& shelf = shelves_.Read<Shelf<T>>();
    // '0' is the character after '/'.
    return std::ranges::subrange(shelf.lower_bound(ns + "/"), shelf.lower_bound(ns + "0")) |
           std::views::values;
  }

  // The names of those whose controller has this name, whatever its kind.
  template <Cataloged T>
  auto ControlledBy(const std::string& ns, const std::string& name) const {
    const auto& links = shelves_.Read<Children<T>>().links;
    const std::string key = ns + "/" + name;
    return std::ranges::subrange(links.lower_bound({key, ""}),
                                 links.lower_bound({key + '\0', ""})) |
           std::views::values;
  }

 private:
  using Link = std::pair<std::string, std::string>;  // A controller's key, and an object's name.

  template <typename T>
  struct Children {
    std::set<Link> links;
  };

  static Link LinkOf(const api::ObjectMeta& child) {
    return {child.ns + "/" + child.controller->name, child.name};
  }

  template <typename T>
  void Disown(const T& object) {
    if (object.meta.controller) shelves_.Get<Children<T>>().links.erase(LinkOf(object.meta));
  }

  TypeMap shelves_;
};

// An object of any kind, for code that passes it on without knowing which.
class AnyObject {
 public:
  template <Cataloged T>
  explicit AnyObject(std::shared_ptr<const T> object)
      : kind(T::kKind), meta(object->meta), type_(typeid(T)), object_(std::move(object)) {
    store_ = [](const AnyObject& self, Catalog& catalog, bool exists) {
      if (exists) return catalog.Set(self.As<T>());
      catalog.Remove(*self.As<T>());
      return true;
    };
  }

  // Null if it is of another type.
  template <typename T>
  std::shared_ptr<const T> As() const {
    return type_ == typeid(T) ? std::static_pointer_cast<const T>(object_) : nullptr;
  }

  // Sets or removes it, and says whether more than its status has changed.
  bool StoreIn(Catalog& catalog, bool exists) const { return store_(*this, catalog, exists); }

  const api::Kind& kind;
  const api::ObjectMeta& meta;

 private:
  const std::type_info& type_;
  std::shared_ptr<const void> object_;
  bool (*store_)(const AnyObject&, Catalog&, bool) = nullptr;
};

}  // namespace berth::scheduler
