#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "testing/simulation/world.h"

namespace berth::scheduler::simulation {

// Stands for kube::Controller: works on each key soon, never twice at once, and again if it fails.
class Reconciler {
 public:
  using Done = std::function<void(bool failed)>;
  using Work = std::function<void(const std::string& key, const Done& done)>;

  Reconciler(World& world, Work work) : world_(world), work_(std::move(work)) {}

  void Enqueue(const std::string& key) {
    const auto [entry, is_new] = is_due_.insert_or_assign(key, true);
    if (is_new) StartAfter(world_.Latency(), key);
  }

 private:
  void StartAfter(Duration delay, const std::string& key) {
    world_.timeline.After(delay, [this, key] {
      is_due_[key] = false;
      work_(key, [this, key](bool failed) { Finish(key, failed); });
    });
  }

  void Finish(const std::string& key, bool failed) {
    if (failed || is_due_[key]) {
      StartAfter(failed ? world_.dice.Lag(std::chrono::seconds(5)) : world_.Latency(), key);
    } else {
      is_due_.erase(key);
    }
  }

  World& world_;
  Work work_;
  std::map<std::string, bool> is_due_;  // Of the keys that are queued or being worked on.
};

}  // namespace berth::scheduler::simulation
