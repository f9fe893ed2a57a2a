#pragma once

#include "api/codec/value.h"
#include "api/resource_slice.h"

namespace berth::codec {

template <>
api::ResourceSlice Decode(Value object);

}  // namespace berth::codec
