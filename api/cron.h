#pragma once

#include <bitset>
#include <string_view>

#include <absl/time/time.h>

#include "base/clock.h"
#include "base/result.h"

namespace berth::api {

// A name from the time zone database, such as Europe/Berlin.
Result<absl::TimeZone> FindTimeZone(std::string_view name);

// The times of a schedule in CronJob's syntax.
class Cron {
 public:
  // Five fields, or a name such as @daily. Fails for one that never fires.
  static Result<Cron> Parse(std::string_view text);

  // A time that daylight saving skips comes at the end of the gap. One that it repeats comes once,
  // the first time.
  Time NextAfter(Time time, const absl::TimeZone& zone) const;

  // The least time from one to the next, while no clock changes.
  Duration ShortestGap() const;

 private:
  using Values = std::bitset<60>;

  Cron() = default;
  bool FiresOn(absl::CivilDay day) const;
  bool FiresAt(int minute_of_day) const {
    return hours_[minute_of_day / 60] && minutes_[minute_of_day % 60];
  }

  Values minutes_;
  Values hours_;
  Values days_;
  Values months_;
  Values weekdays_;                  // From Sunday.
  bool will_either_day_do_ = false;  // Both fields for days are restricted.
};

}  // namespace berth::api
