#pragma once

#include <string>

#include "api/codec/value.h"
#include "api/offer_policy.h"

namespace berth::codec {

template <>
api::OfferPolicy Decode(Value object);

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const api::OfferPolicy::Status& status);

}  // namespace berth::codec
