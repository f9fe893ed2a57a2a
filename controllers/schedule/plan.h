#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/reservation.h"
#include "api/reservation_schedule.h"

namespace berth::schedule {

// What a ReservationSchedule needs done now.
struct SchedulePlan {
  std::vector<api::ObjectMeta> to_delete;
  std::vector<api::ReservationSchedule::Window>
      to_apply;                             // New ones, and those that an edit changes.
  api::ReservationSchedule::Status status;  // As if all of that succeeds.
  std::optional<Time> next_look;
};

// `made` are the Reservations that the schedule controls. Those that have started are left as they
// are until they are over, and so are all while the spec has errors.
SchedulePlan PlanSchedule(const api::ReservationSchedule& schedule,
                          const std::vector<const api::Reservation*>& made, Time now);

}  // namespace berth::schedule
