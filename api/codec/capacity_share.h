#pragma once

#include <string>

#include "api/capacity_share.h"
#include "api/codec/value.h"

namespace berth::codec {

template <>
api::CapacityShare Decode(Value object);

std::string EncodeStatusUpdate(const api::ObjectMeta& meta,
                               const api::CapacityShare::Status& status);

}  // namespace berth::codec
