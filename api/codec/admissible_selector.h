#pragma once

#include <optional>

#include "api/placement.h"

namespace berth::codec {

// A Reservation's node selector may have what the API server refuses in a pod's: several names in
// one requirement, and values that no label can have. This selects the same nodes without those.
// It is nothing if that is every node.
std::optional<api::NodeSelector> AdmissibleInAPod(const api::NodeSelector& selector);

}  // namespace berth::codec
