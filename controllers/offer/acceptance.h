#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "api/offer.h"
#include "api/offer_policy.h"
#include "base/clock.h"

namespace berth::offer {

struct Acceptance {
  api::Offer::Phase phase = api::Offer::Phase::kUndecided;
  std::string reason;
  std::string message;

  bool accepted() const { return phase == api::Offer::Phase::kAccepted; }
  bool operator==(const Acceptance&) const = default;
};

// By the offer's UID.
using Acceptances = std::map<std::string, Acceptance>;

// Whether the policy rules the offer out, be that over or not.
bool IsRevoked(const api::Offer& offer, const api::OfferPolicy& policy);

// Accepts or refuses every offer. Those that `previous` accepted are incumbents, and keep their
// place for as long as they break no rule. Free places go to the cheapest offers, then the oldest.
// A new ResourceOffer outside `trusted_namespaces` needs an approval, whatever the policy.
Acceptances Judge(std::vector<const api::Offer*> offers, const api::OfferPolicy& policy,
                  const Acceptances& previous, Time now,
                  const std::set<std::string>& trusted_namespaces = {});

}  // namespace berth::offer
