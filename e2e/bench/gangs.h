#pragma once

#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "e2e/bench/admin.h"

namespace berth::bench {

nlohmann::json InGang(nlohmann::json pod, std::string_view gang, int size);

// Stores 100 gangs that can't start, in a namespace of their own, and lets Berth begin to gather
// for them. Of a third no pod fits, of a third all but one, and the rest would fit if a pod on
// their node ended. The plain nodes must exist; those gangs take one in fifty.
Result<> StoreWaitingGangs(const lab::ControlPlane& plane, Admin& admin, int nodes);

}  // namespace berth::bench
