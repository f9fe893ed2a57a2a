#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "api/codec/value.h"
#include "api/resource_claim.h"

namespace berth::codec {

template <>
api::ResourceClaim Decode(Value object);
template <>
api::ResourceClaimTemplate Decode(Value object);

// A claim's `status.allocation`.
nlohmann::json Encode(const api::DeviceAllocation& allocation);

// Parts that the kinds of resource.k8s.io share.
std::vector<std::string> DecodeDeviceSelectors(Value list);
std::vector<api::DeviceConfig> DecodeDeviceConfig(Value list, api::DeviceConfig::Source source);
// The first of `fields` that is neither absent, empty nor false in `object`; empty if none is.
std::string_view FirstFieldInUse(Value object, std::initializer_list<std::string_view> fields);

}  // namespace berth::codec
