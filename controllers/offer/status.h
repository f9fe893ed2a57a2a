#pragma once

#include <optional>

#include "api/offer.h"
#include "api/offer_policy.h"
#include "controllers/offer/acceptance.h"
#include "controllers/offer/virtual_node.h"

namespace berth::offer {

// `node` is whichever Node has the name that the offer's would have, and `kubelet` is Berth's
// Deployment. `health` says why there is no Node yet. What has not changed since offer.status stays
// equal to it.
api::Offer::Status StatusOf(const api::Offer& offer, const Acceptance& acceptance,
                            const std::optional<VirtualNode>& node,
                            const std::optional<PeerHealth>& health,
                            const api::Offer::Reference& kubelet, Time now);

api::OfferPolicy::Status StatusOf(const api::OfferPolicy& policy, const Acceptances& acceptances,
                                  Time now);

}  // namespace berth::offer
