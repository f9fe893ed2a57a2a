#pragma once

#include <nlohmann/json_fwd.hpp>

#include "api/codec/value.h"

namespace berth::codec {

// All that Titus would read from a pod or a pod template, typed; null unless it is a Titus pod.
// A bad value is left out, and recorded in the pod's Document.
nlohmann::json DecodeTitus(Value pod);

}  // namespace berth::codec
