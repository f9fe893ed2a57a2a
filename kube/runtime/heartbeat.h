#pragma once

#include <atomic>
#include <chrono>

#include "base/clock.h"
#include "kube/http/loop.h"

namespace berth::kube {

// Lets other threads see whether a loop still turns.
class Heartbeat {
 public:
  // Beats until it is cancelled.
  Task<> Run() {
    while (true) {
      last_ = Clock::now();
      co_await Sleep(std::chrono::seconds(1));
    }
  }

  bool BeatWithin(Duration period) const { return Clock::now() - last_.load() < period; }

 private:
  using Clock = std::chrono::steady_clock;

  std::atomic<Clock::time_point> last_ = Clock::now();
};

}  // namespace berth::kube
