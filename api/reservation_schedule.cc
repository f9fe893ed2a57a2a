#include "api/reservation_schedule.h"

#include <algorithm>

namespace berth::api {

ReservationSchedule::Window ReservationSchedule::WindowAfter(Time time) const {
  constexpr size_t kLongestStem = 200;
  const Time start = spec.cron->NextAfter(time, spec.zone);
  const std::string stem =
      meta.name.size() <= kLongestStem ? meta.name : DerivedName(meta.name, meta.name);
  return {stem + absl::FormatTime("-%Y%m%d-%H%M", absl::FromChrono(start), absl::UTCTimeZone()),
          start, std::min(start + spec.duration, spec.cron->NextAfter(start, spec.zone))};
}

std::optional<ReservationSchedule::Window> ReservationSchedule::WindowAt(Time time) const {
  for (Window it = WindowAfter(time - spec.duration); it.start <= time;
       it = WindowAfter(it.start)) {
    if (time < it.end) return it;
  }
  return std::nullopt;
}

}  // namespace berth::api
