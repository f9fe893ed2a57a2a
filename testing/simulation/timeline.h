#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "base/clock.h"

namespace berth::scheduler::simulation {

// The clock, and all that is yet to happen outside the engine.
class Timeline {
 public:
  Time now() const { return now_; }
  void AdvanceTo(Time time) { now_ = time; }

  void After(Duration delay, std::function<void()> happen) {
    agenda_.emplace(now_ + delay, std::move(happen));
  }

  std::optional<Time> Next() const {
    return agenda_.empty() ? std::nullopt : std::optional(agenda_.begin()->first);
  }
  void RunNext() { agenda_.extract(agenda_.begin()).mapped()(); }

 private:
  Time now_;
  std::multimap<Time, std::function<void()>> agenda_;
};

}  // namespace berth::scheduler::simulation
