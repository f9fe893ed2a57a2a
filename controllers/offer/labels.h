#pragma once

#include "api/offer.h"
#include "api/offer_policy.h"

namespace berth::offer {

// What every virtual node has, whatever its offer says.
const api::StringMap& FixedLabels();

// The offer's labels that may reach its node. Labels attract pods, so those that grant a role or
// a restriction never do, whatever the policy says.
api::StringMap AllowedLabels(const api::Offer& offer, const api::OfferPolicy& policy);

}  // namespace berth::offer
