#pragma once

#include "api/codec/value.h"
#include "api/device_class.h"

namespace berth::codec {

template <>
api::DeviceClass Decode(Value object);

}  // namespace berth::codec
