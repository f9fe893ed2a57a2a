#pragma once

#include <string>

#include "api/codec/value.h"
#include "api/offer.h"

namespace berth::codec {

template <>
api::Advertisement Decode(Value object);
template <>
api::ResourceOffer Decode(Value object);

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const api::Offer::Status& status);

// What its author writes of an offer, for server-side apply.
std::string EncodeOffer(const api::Offer& offer, Time now);

// Parts that offers share with their policy, their nodes and their shares.
std::string DecodeClusterId(Value id);
api::ResourceList DecodeOfferedCapacity(Value hard);  // By the rules of a node's allocatable.
api::LimitRange DecodeLimitRange(Value range);
api::ResourceList DecodeNonNegative(Value quantities);
api::Image DecodeImage(Value image);

}  // namespace berth::codec
