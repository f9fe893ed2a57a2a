#pragma once

#include "api/codec/fields.h"
#include "api/offer_policy.h"

namespace berth::codec {

void Describe(Fields& fields, api::OfferPolicy& policy);

}  // namespace berth::codec
