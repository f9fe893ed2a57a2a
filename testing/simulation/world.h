#pragma once

#include <cstdint>
#include <string>

#include <fmt/core.h>

#include "testing/simulation/dice.h"
#include "testing/simulation/store.h"

namespace berth::scheduler::simulation {

inline constexpr const char* kBerthNamespace = "berth-system";

// How often things go wrong, in percent.
struct Faults {
  int64_t failed_requests = 0;
  int64_t stalled_events = 0;
  int64_t repeated_events = 0;
  int64_t relists = 0;
  Duration latency = std::chrono::milliseconds(10);  // At most, of a message that isn't stalled.
};

// What all parts of one run share.
struct World {
  World(uint64_t seed, bool traced)
      : dice(seed), is_traced(traced), has_shields(dice.Percent(50)) {}

  Duration Latency() { return dice.Lag(faults.latency); }

  // `line` is called only in a replay, and must not roll the dice.
  void Trace(const auto& line) const {
    if (is_traced) fmt::print("{:11.6f} {}\n", Seconds(timeline.now().time_since_epoch()), line());
  }

  Time BerthsNow() const { return timeline.now() + skew; }

  // Null if there is none.
  template <typename T>
  Ptr<T> Pick() {
    const Table<T>& table = store.table<T>();
    return table.empty() ? nullptr
                         : std::next(table.begin(), dice.Below(std::ssize(table)))->second;
  }

  Dice dice;
  Timeline timeline;
  Store store{timeline};
  Faults faults;
  Duration skew{};  // Of Berth's clock.
  bool is_traced;
  bool has_shields;
};

}  // namespace berth::scheduler::simulation
