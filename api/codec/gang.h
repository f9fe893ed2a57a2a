#pragma once

#include "api/codec/value.h"
#include "api/gang.h"

namespace berth::codec {

template <>
api::PodGroup Decode(Value object);
template <>
api::VolcanoPodGroup Decode(Value object);

}  // namespace berth::codec
