#pragma once

#include <string>

#include "api/codec/value.h"
#include "api/provisioning_request.h"

namespace berth::codec {

template <>
api::ProvisioningRequest Decode(Value object);

// A merge patch for a request's status, which conflicts unless `request` is still current.
std::string EncodeConditionsPatch(const api::ObjectMeta& request,
                                  const api::Conditions& conditions);

}  // namespace berth::codec
