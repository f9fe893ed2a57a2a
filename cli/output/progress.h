#pragma once

#include "base/clock.h"
#include "cli/output/console.h"

namespace berth::cli {

// A bar on standard error, if that is a terminal and the work proves long. It leaves no trace.
class Progress {
 public:
  Progress(const Console& console, Time started) : console_(console), next_(started + kDelay) {}
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void Show(size_t done, size_t total, Time now);

 private:
  static constexpr Duration kDelay = std::chrono::milliseconds(500);

  const Console& console_;
  Time next_;
  bool drawn_ = false;
};

}  // namespace berth::cli
