#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "base/clock.h"

namespace berth::scheduler::bench {

inline constexpr int64_t kNodesOfTheWeek = 64;
inline constexpr Duration kWeek = std::chrono::days(7);

// What people want of a cluster in one week, whatever becomes of it. Times are from the start of
// Monday.
struct Arrivals {
  struct Owner {
    int64_t gpus = 0;
    Duration comes;
    Duration leaves;  // The window's end, if it stays until it is evicted.
  };

  struct Booking {
    Duration asked;
    Duration start;
    Duration end;
    int64_t nodes = 0;
    std::vector<Owner> owners;
  };

  struct Job {
    Duration comes;
    int64_t gpus = 0;
    Duration runs;
    Duration deadline;  // Its user's estimate of that.
  };

  static Arrivals Of(uint64_t seed);

  std::vector<Booking> bookings;
  std::vector<Job> jobs;
};

}  // namespace berth::scheduler::bench
