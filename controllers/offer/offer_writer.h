#pragma once

#include <map>
#include <string>

#include "api/offer.h"
#include "api/offer_policy.h"
#include "base/result.h"
#include "kube/runtime/manager.h"

namespace berth::offer {

// Keeps an offer from going before its node.
bool HasNodeFinalizer(const api::Offer& offer);

// Writes offers' statuses and finalizers.
class OfferWriter {
 public:
  explicit OfferWriter(kube::Manager& manager) : manager_(manager) {}

  // The offer, with the conditions last written if its definition drops them, as Liqo's does.
  api::Offer Recall(api::Offer offer) const;
  void Forget(const api::Offer& offer) { dropped_.erase(offer.meta.uid); }

  // Makes the next write, if any, that brings a recalled offer to `status` and gives it a finalizer
  // exactly while it has or is owed a node. The watch reports that write, which leads to the next.
  // Changes of its conditions become Events.
  kube::Task<Result<>> Write(const api::Offer* offer, api::Offer::Status status);

 private:
  kube::Manager& manager_;
  std::map<std::string, api::Conditions> dropped_;  // By the offer's UID.
};

kube::Task<Result<>> WritePolicyStatus(kube::Client* client, const api::OfferPolicy* policy,
                                       api::OfferPolicy::Status status);

}  // namespace berth::offer
