#pragma once

#include <string>

#include "api/codec/value.h"
#include "api/reservation.h"

namespace berth::codec {

template <>
api::Reservation Decode(Value object);

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const api::Reservation::Status& status);

}  // namespace berth::codec
