#pragma once

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "scheduler/engine.h"
#include "testing/simulation/world.h"

namespace berth::scheduler::simulation {

template <typename T>
void Feed(Engine& engine, const Ptr<T>& old, const Ptr<T>& now, Time time) {
  if (!now) {
    engine.Remove(*old);
  } else if constexpr (std::is_same_v<T, api::Pod>) {
    engine.Apply(now, time);
  } else {
    engine.Apply(now);
  }
}

// One replica's informer of one kind. Events keep their order, but under faults they are held up,
// come twice, or are skipped by a relist.
template <typename T>
class Watch {
 public:
  explicit Watch(World& world) : world_(world) {
    world.store.OnChange<T>([this](const Ptr<T>& old, const Ptr<T>& now) {
      if (is_stopped_) return;
      backlog_.emplace_back((now ? now : old)->meta.Key(), now);
      AwaitNext();
    });
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  void OnChange(Listener<T> listener) { listeners_.push_back(std::move(listener)); }
  const Table<T>& cache() const { return cache_; }
  bool IsCurrent() const { return backlog_.empty(); }

  // As in kube::Informer, deletions come first, and then the rest in any order.
  void Relist() {
    backlog_.clear();
    for (const auto& [key, object] : Table<T>(cache_)) {
      if (!world_.store.template table<T>().contains(key)) Show(key, nullptr);
    }
    const Table<T>& stored = world_.store.template table<T>();
    std::vector<Event> listed(stored.begin(), stored.end());
    world_.dice.Shuffle(listed);
    for (const auto& [key, object] : listed) Show(key, object);
  }

  void CatchUp() {
    while (!backlog_.empty()) ShowNext();
  }

  void Stop() {
    is_stopped_ = true;
    backlog_.clear();
  }

 private:
  using Event = std::pair<std::string, Ptr<T>>;  // A key, and its object unless that was deleted.

  void AwaitNext() {
    if (backlog_.empty() || std::exchange(is_awaiting_, true)) return;
    const bool stalls = world_.dice.Percent(world_.faults.stalled_events);
    const Duration delay = stalls ? world_.dice.Lag(std::chrono::minutes(2)) : world_.Latency();
    const bool relists = world_.dice.Percent(stalls ? 50 : world_.faults.relists);
    world_.timeline.After(delay, [this, relists] {
      is_awaiting_ = false;
      if (backlog_.empty()) return;
      relists ? Relist() : ShowNext();
      AwaitNext();
    });
  }

  void ShowNext() {
    const auto [key, object] = std::move(backlog_.front());
    backlog_.pop_front();
    Show(key, object);
    if (object && world_.dice.Percent(world_.faults.repeated_events)) Report(object, object);
  }

  void Show(const std::string& key, const Ptr<T>& now) {
    Ptr<T> old = FindIn(cache_, key);
    if (old == now) return;
    if (old && (!now || now->meta.uid != old->meta.uid)) {
      cache_.erase(key);
      Report(std::exchange(old, nullptr), nullptr);
    }
    if (now) Report(old, cache_[key] = now);
  }

  void Report(const Ptr<T>& old, const Ptr<T>& now) const {
    for (const Listener<T>& listener : listeners_) listener(old, now);
  }

  World& world_;
  Table<T> cache_;
  std::deque<Event> backlog_;
  std::vector<Listener<T>> listeners_;
  bool is_awaiting_ = false;
  bool is_stopped_ = false;
};

// A Watch of each kind.
class Watches {
 public:
  explicit Watches(World& world) {
    Kinds::ForEach([&]<typename T>() { std::get<Slot<T>>(watches_).emplace(world); });
  }

  template <typename T>
  Watch<T>& Of() {
    return *std::get<Slot<T>>(watches_);
  }

  bool AreCurrent() const {
    return std::apply([](const auto&... it) { return (it->IsCurrent() && ...); }, watches_);
  }

  // As cached; null if it is not.
  template <typename T>
  Ptr<T> Find(const auto& key_or_meta) const {
    return FindIn(std::get<Slot<T>>(watches_)->cache(), key_or_meta);
  }

 private:
  template <typename T>
  using Slot = std::optional<Watch<T>>;

  PerKind<std::tuple, Slot> watches_;
};

}  // namespace berth::scheduler::simulation
