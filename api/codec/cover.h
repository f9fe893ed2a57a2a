#pragma once

#include <string>

#include "api/codec/value.h"
#include "api/cover.h"
#include "api/placement.h"

namespace berth::codec {

template <>
api::Cover Decode(Value object);
template <>
api::OwnDeployment Decode(Value object);

// The pod. Without `image` it runs `berth pause` from the image of `berth`, which may otherwise be
// null.
std::string EncodeCover(const api::Cover& cover, const api::Placement& placement,
                        const api::OwnDeployment* berth, const std::string& image);

// The strategic merge patch of the status that makes a marker or a pending shield stand.
std::string EncodeStandPatch(const api::Cover& cover, const std::string& why_pending, Time now);

}  // namespace berth::codec
