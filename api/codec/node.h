#pragma once

#include "api/codec/value.h"
#include "api/node.h"

namespace berth::codec {

template <>
api::Node Decode(Value object);

}  // namespace berth::codec
