#pragma once

#include <functional>
#include <string_view>

#include "base/clock.h"
#include "cli/output/console.h"

namespace berth::cli {

using OnProgress = std::function<void(std::string_view what, size_t done, size_t total)>;

// A bar on standard error, if that is a terminal and the work proves long. It leaves no trace.
class Progress {
 public:
  Progress(const Console& console, Time started) : console_(console), next_(started + kDelay) {}
  ~Progress() { Clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // `what` is counted, such as "pods placed". A total of 0 is unknown, and gets no bar.
  void Show(std::string_view what, size_t done, size_t total, Time now);

  // Before anything else is written. The next Show draws it again.
  void Clear();

 private:
  static constexpr Duration kDelay = std::chrono::milliseconds(500);

  const Console& console_;
  Time next_;
  bool drawn_ = false;
};

}  // namespace berth::cli
