#include "scheduler/reservations/calendar/timeline.h"

#include <algorithm>

namespace berth::scheduler {
namespace {

// Makes a change to the level, and returns whether that raised the peak.
bool Climb(Amounts& level, Amounts& peak, const Amounts& change) {
  level.Add(change);
  bool has_risen = false;
  for (const auto [id, amount] : change) {
    if (amount < 0 || level[id] <= peak[id]) continue;
    peak.Add(id, level[id] - peak[id]);
    has_risen = true;
  }
  return has_risen;
}

}  // namespace

void Timeline::Add(Window span, const Amounts& amounts, int64_t times) {
  if (amounts.empty() || span.from >= span.until || !span.Overlaps(window_)) return;
  (span.from <= window_.from ? first_ : changes_[span.from]).Add(amounts, times);
  if (span.until < window_.until) changes_[span.until].Add(amounts, -times);
}

Amounts Timeline::Peak(Window within) const {
  Amounts level = first_;
  auto next = changes_.begin();
  for (; next != changes_.end() && next->first <= within.from; ++next) level.Add(next->second);

  Amounts peak = level;
  for (; next != changes_.end() && next->first < within.until; ++next)
    Climb(level, peak, next->second);
  return peak;
}

std::map<Time, Amounts> Timeline::RunningPeaks() const {
  Amounts level = first_;
  Amounts peak = level;
  std::map<Time, Amounts> peaks{{window_.from, peak}};
  for (const auto& [time, change] : changes_) {
    if (Climb(level, peak, change)) peaks[time] = peak;
  }
  return peaks;
}

std::vector<Window> Timeline::Openings(const Amounts& each, const Amounts& room, int64_t most,
                                       std::optional<Duration> length) const {
  std::vector<Window> openings;
  std::vector<Time> fitting_since;  // For the first, the second, and so on.
  const auto from_then_on = [&](Time time, int64_t fitting) {
    for (; std::ssize(fitting_since) > fitting; fitting_since.pop_back()) {
      const Time since = fitting_since.back();
      if (time == kNever) {
        openings.push_back({since, kNever});
      } else if (length && since <= time - *length) {
        openings.push_back({since, time - *length + Duration(1)});
      }
    }
    fitting_since.resize(fitting, time);
  };
  const auto fitting_beside = [&](const Amounts& level) {
    int64_t fitting = most;
    for (const auto [id, amount] : each)
      fitting = std::min(fitting, (room[id] - level[id]) / amount);
    return std::max<int64_t>(fitting, 0);
  };

  Amounts level = first_;
  from_then_on(window_.from, fitting_beside(level));
  for (const auto& [time, change] : changes_) {
    level.Add(change);
    from_then_on(time, fitting_beside(level));
  }
  from_then_on(window_.until, 0);
  return openings;
}

}  // namespace berth::scheduler
