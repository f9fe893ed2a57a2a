#pragma once

#include "api/codec/value.h"
#include "base/result.h"

namespace berth::codec {

// Fails if a list or map has over 10,000 entries, or all of them together over 250,000. No real
// object comes near. It is for what a stranger sends: a few megabytes of tiny entries would take a
// hundred times that to hold, and checks that look up one entry for another would take minutes.
Result<> CheckExtent(Value object);

}  // namespace berth::codec
