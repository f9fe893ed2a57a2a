#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/time/time.h>

#include "cli/calendar/window.h"

namespace berth::cli {

// The stretch of time that a calendar shows, and the clock that it is read by.
struct TimeAxis {
  struct Tick {
    Time at;
    std::string label;  // "06:00", or the day if it is midnight.
    bool is_midnight = false;
  };

  // Round times of day, or midnights: as many as there can be, up to `most`.
  std::vector<Tick> Ticks(int most) const;
  // From 0 at the start to 1 at the end, and never beyond.
  double Fraction(Time time) const;
  // With strftime's `format`.
  std::string Show(Time time, std::string_view format = "%a %F %H:%M") const;

  // For an earliest start, which must never look earlier than it is.
  std::string ShowRoundedUp(Time time, std::string_view format = "%a %F %H:%M") const {
    return Show(std::chrono::ceil<std::chrono::minutes>(time), format);
  }

  Time from;
  Time until;
  absl::TimeZone zone;
};

// The windows that were asked about.
struct Agenda {
  struct Request {
    Time now;
    absl::TimeZone zone;
    std::optional<Time> from;      // Otherwise the start of this hour.
    std::optional<Duration> span;  // Otherwise up to a week, as the windows need.
    std::string resource;          // Only windows that have some.
    std::string node;              // Only the slots there.
  };

  // `capacity` is that of the nodes, if it is known.
  static Agenda Of(std::vector<Window> windows, const api::Resources& capacity,
                   const Request& request);

  Time now;
  TimeAxis axis;
  std::string resource;  // To draw. Unless one was asked for, the most common device, or else CPU.
  int64_t capacity = 0;
  std::vector<Window> windows;  // By start. All touch the axis.
  int64_t later = 0;            // The number that start after it.
};

}  // namespace berth::cli
