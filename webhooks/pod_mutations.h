#pragma once

#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "api/codec/value.h"
#include "webhooks/device_support.h"

namespace berth::webhooks {

// Appends the JSON Patch operations for a new pod to `patch`. Warnings go to the pod's Document.
using PodMutation = void (*)(codec::Value pod, const DeviceLookups& devices, nlohmann::json& patch);

// Null if no mutating hook has this name.
PodMutation FindPodMutation(std::string_view hook);

}  // namespace berth::webhooks
