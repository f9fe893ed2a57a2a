#pragma once

#include <string>

#include "api/codec/value.h"
#include "api/placement.h"
#include "api/shield_pod.h"

namespace berth::codec {

template <>
api::ShieldPod Decode(Value object);
template <>
api::OwnDeployment Decode(Value object);

// The pod. Without `image` it runs `berth pause` from the image of `berth`, which may otherwise be
// null.
std::string EncodeShieldPod(const api::ShieldPod& shield_pod, const api::Placement& placement,
                            const api::OwnDeployment* berth, const std::string& image);

// The strategic merge patch of the status that makes a marker or a pending shield stand.
std::string EncodeStandPatch(const api::ShieldPod& shield_pod, const std::string& why_pending,
                             Time now);

}  // namespace berth::codec
