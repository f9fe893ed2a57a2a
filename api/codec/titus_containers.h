#pragma once

#include <nlohmann/json_fwd.hpp>

#include "api/codec/value.h"

namespace berth::codec::titus {

// Reads the main container, and the annotations whose keys hold a container's or a sidecar's name.
void ReadContainers(Value pod, nlohmann::json& out);

}  // namespace berth::codec::titus
