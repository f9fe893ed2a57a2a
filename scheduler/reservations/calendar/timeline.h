#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/clock.h"
#include "scheduler/ledger/amounts.h"

namespace berth::scheduler {

inline constexpr Time kNever = Time::max();

// It includes `from`, and not `until`.
struct Window {
  Time from = Time::min();
  Time until = kNever;

  bool Overlaps(const Window& other) const { return from < other.until && other.from < until; }
  bool operator==(const Window&) const = default;
};

// How much is in use at each moment of a window. Amounts may be negative, so it can also say how
// that differs from today.
class Timeline {
 public:
  explicit Timeline(Window window = {}) : window_(window) {}

  void Add(Window span, const Amounts& amounts, int64_t times = 1);

  const Amounts& first() const { return first_; }

  // The most of each resource, whenever that is.
  Amounts Peak(Window within = {}) const;

  // The peak so far, at the first moment and whenever it rises.
  std::map<Time, Amounts> RunningPeaks() const;

  // The times at which something of size `each` could start, and stay within `room` for `length`,
  // or for ever. A time is in as many of the results as would fit, up to `most`.
  std::vector<Window> Openings(const Amounts& each, const Amounts& room, int64_t most,
                               std::optional<Duration> length) const;

 private:
  Window window_;
  Amounts first_;
  std::map<Time, Amounts> changes_;  // After the window's first moment.
};

}  // namespace berth::scheduler
