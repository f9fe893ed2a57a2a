#pragma once

#include "api/offer.h"
#include "api/offer_policy.h"
#include "base/result.h"
#include "kube/runtime/manager.h"

namespace berth::offer {

// Keeps an offer from going before its node.
bool HasNodeFinalizer(const api::Offer& offer);

// Makes the next write, if any, that brings a cached offer to `status` and gives it a finalizer
// exactly while it has or is owed a node. The watch reports that write, which leads to the next.
// Changes of its conditions become Events.
kube::Task<Result<>> WriteOffer(kube::Manager* manager, const api::Offer* offer,
                                api::Offer::Status status);

kube::Task<Result<>> WritePolicyStatus(kube::Client* client, const api::OfferPolicy* policy,
                                       api::OfferPolicy::Status status);

}  // namespace berth::offer
