#pragma once

#include "api/capacity_share.h"
#include "api/codec/fields.h"

namespace berth::codec {

void Describe(Fields& fields, api::CapacityShare& share);

}  // namespace berth::codec
