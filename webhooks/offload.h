#pragma once

#include <nlohmann/json_fwd.hpp>

#include "api/codec/value.h"

namespace berth::webhooks {

// For a pod of a namespace that opted in to offloading: lets it onto virtual nodes, or notes on it
// why it cannot travel.
void PermitOffloading(codec::Value pod, nlohmann::json& patch);

}  // namespace berth::webhooks
