#pragma once

#include "api/codec/fields.h"
#include "api/reservation.h"
#include "api/reservation_schedule.h"

namespace berth::codec {

void Describe(Fields& fields, api::ReservationSchedule& schedule);

// A Reservation's spec without what a schedule sets, and with nothing immutable. It stands beside
// the Reservation's own declaration.
void DescribeSpecOfWindows(Fields& fields, api::Reservation::Spec& spec);

// The Reservation of a window, and the value of its api::kWindowHashKey.
std::string EncodeWindow(const api::ReservationSchedule& schedule,
                         const api::ReservationSchedule::Window& window);
std::string HashOfWindow(const api::ReservationSchedule& schedule,
                         const api::ReservationSchedule::Window& window);

}  // namespace berth::codec
