#pragma once

#include "api/codec/common_fields.h"
#include "api/offer.h"

namespace berth::codec {

void Describe(Fields& fields, api::Advertisement& offer);
void Describe(Fields& fields, api::ResourceOffer& offer);

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const api::Offer::Status& status);

// What its author writes of an offer, for server-side apply.
std::string EncodeOffer(const api::Offer& offer, Time now);

// Parts that offers share with their policy, their nodes and their shares.
void CheckClusterId(Value id);
void CheckAmount(std::string_view name, Value amount);
void CheckAllocatable(std::string_view name, Value amount);
api::Image DecodeImage(Value image);

// An offer may have all that a LimitRange has, but a share has only what Berth honours.
void DescribeLimitRange(Fields& fields, api::LimitRange& range, bool only_honoured);

// The node's name is also the value of its hostname label.
constexpr Rules ClusterIdRules(bool immutable) {
  return {.max = 63 - api::kVirtualNodePrefix.size(),
          .pattern = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
          .check = CheckClusterId,
          .immutable = immutable};
}
inline constexpr Rules kShortSpan{
    .max = 32, .pattern = R"(^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$)", .check = CheckNotNegative};

}  // namespace berth::codec
