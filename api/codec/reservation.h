#pragma once

#include <string>

#include "api/codec/value.h"
#include "api/reservation.h"
#include "api/reservation_policy.h"

namespace berth::codec {

template <>
api::Reservation Decode(Value object);

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const api::Reservation::Status& status);

template <>
api::ReservationPolicy Decode(Value object);

// Only the fields that a hold on delete has.
std::string EncodeHoldOnDelete(const api::Reservation& hold);

}  // namespace berth::codec
