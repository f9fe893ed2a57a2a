#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "api/node.h"
#include "api/pod.h"
#include "api/reservation.h"
#include "api/reservation_policy.h"
#include "api/shield_pod.h"
#include "scheduler/ledger/catalog.h"
#include "testing/simulation/timeline.h"

namespace berth::scheduler::simulation {

template <typename T>
using Ptr = std::shared_ptr<const T>;

template <typename T>
using Table = std::map<std::string, Ptr<T>>;  // By ObjectMeta::Key.

// `old` is null for an addition, and `now` for a deletion.
template <typename T>
using Listener = std::function<void(const Ptr<T>& old, const Ptr<T>& now)>;

// A Part for each kind that the simulation has.
template <template <typename...> typename List, template <typename> typename Part>
using PerKind = List<Part<api::Node>, Part<api::Pod>, Part<api::ShieldPod>, Part<api::Reservation>,
                     Part<api::ReplicaSet>, Part<api::PriorityClass>, Part<api::ReservationPolicy>,
                     Part<api::ResourceQuota>>;
using Kinds = PerKind<KindList, std::type_identity_t>;

// Null if there is none.
template <typename T>
Ptr<T> FindIn(const Table<T>& table, const std::string& key) {
  const Ptr<T>* found = api::Find(table, key);
  return found != nullptr ? *found : nullptr;
}

// Null also if only a namesake is there.
template <typename T>
Ptr<T> FindIn(const Table<T>& table, const api::ObjectMeta& meta) {
  const Ptr<T> found = FindIn(table, meta.Key());
  return found && found->meta.uid == meta.uid ? found : nullptr;
}

// The truth: what etcd holds.
class Store {
 public:
  explicit Store(const Timeline& timeline) : timeline_(timeline) {}

  template <typename T>
  const Table<T>& table() const {
    return std::get<Shelf<T>>(shelves_).table;
  }
  template <typename T>
  auto All() const {
    return table<T>() | std::views::values;
  }
  template <typename T>
  Ptr<T> Find(const auto& key_or_meta) const {
    return FindIn(table<T>(), key_or_meta);
  }

  // Null if the name is taken.
  template <typename T>
  Ptr<T> Create(T object) {
    if (table<T>().contains(object.meta.Key())) return nullptr;
    object.meta.uid = "u" + std::to_string(version_ + 1);
    object.meta.created = std::chrono::floor<std::chrono::seconds>(timeline_.now());
    object.meta.generation = 1;
    return Put(std::move(object));
  }

  template <typename T>
  Ptr<T> Put(T object) {
    object.meta.resource_version = std::to_string(++version_);
    Ptr<T> now = std::make_shared<const T>(std::move(object));
    Announce(std::exchange(std::get<Shelf<T>>(shelves_).table[now->meta.Key()], now), now);
    return now;
  }

  // Does nothing if it has gone already.
  template <typename T>
  void Erase(const api::ObjectMeta& meta) {
    const Ptr<T> old = Find<T>(meta);
    if (!old) return;
    ++version_;
    std::get<Shelf<T>>(shelves_).table.erase(old->meta.Key());
    Announce<T>(old, nullptr);
  }

  template <typename T>
  void OnChange(Listener<T> listener) {
    std::get<Shelf<T>>(shelves_).listeners.push_back(std::move(listener));
  }

  int64_t version() const { return version_; }

 private:
  template <typename T>
  struct Shelf {
    Table<T> table;
    std::vector<Listener<T>> listeners;
  };

  template <typename T>
  void Announce(const Ptr<T>& old, const Ptr<T>& now) {
    for (const Listener<T>& listener : std::get<Shelf<T>>(shelves_).listeners) listener(old, now);
  }

  const Timeline& timeline_;
  PerKind<std::tuple, Shelf> shelves_;
  int64_t version_ = 0;
};

}  // namespace berth::scheduler::simulation
