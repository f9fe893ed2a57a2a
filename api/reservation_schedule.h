#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "api/condition.h"
#include "api/cron.h"
#include "api/field_error.h"
#include "api/meta.h"

namespace berth::api {

// On a window's Reservation: a hash of what its schedule last made it from.
inline constexpr std::string_view kWindowHashKey = "berth.dev/window-hash";

// Makes a Reservation for each of its windows, as a CronJob makes Jobs.
struct ReservationSchedule {
  static constexpr Kind kKind{"berth.dev/v1alpha1", "ReservationSchedule", "reservationschedules"};
  static constexpr int64_t kMostAhead = 100;

  struct Window {
    std::string name;  // Follows from the start, so no failover makes a window twice.
    Time start;
    Time end;
  };

  struct Spec {
    std::optional<Cron> cron;  // Set unless there are errors.
    absl::TimeZone zone;
    Duration duration{};
    StringMap labels;
    StringMap annotations;
    std::string reservation;  // The template's spec, as JSON.
    Duration lead_time{};     // From that.
    int64_t ahead = 2;
    bool suspend = false;
    int64_t history_limit = 3;
  };

  struct Status {
    int64_t observed_generation = 0;
    std::optional<Time> last_start;
    std::optional<Time> next_start;
    Conditions conditions;

    bool operator==(const Status&) const = default;
  };

  // The first that starts after `time`. On a day that daylight saving shortens, it may end early,
  // at the next start.
  Window WindowAfter(Time time) const;
  std::optional<Window> WindowAt(Time time) const;

  ObjectMeta meta;
  Spec spec;
  Status status;
  FieldErrors errors;  // Of a spec that got past the webhook.
};

}  // namespace berth::api
