#pragma once

#include "api/codec/value.h"
#include "api/workload.h"

namespace berth::codec {

template <>
api::ReplicaSet Decode(Value object);
template <>
api::Job Decode(Value object);

}  // namespace berth::codec
