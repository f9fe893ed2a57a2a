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

// Parts that offers share with their policy and their nodes.
std::string DecodeClusterId(Value id);
api::ResourceList DecodeNonNegative(Value quantities);
api::Image DecodeImage(Value image);

}  // namespace berth::codec
