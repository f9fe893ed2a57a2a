#pragma once

#include "api/codec/value.h"
#include "api/server_version.h"

namespace berth::codec {

// From the reply of /version.
template <>
api::ServerVersion Decode(Value object);

}  // namespace berth::codec
