#include "controllers/offer/acceptance.h"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "api/time.h"

namespace berth::offer {
namespace {

using api::Offer;
using api::OfferPolicy;

Acceptance Refusal(std::string reason, std::string message) {
  return {Offer::Phase::kRefused, std::move(reason), std::move(message)};
}

bool IsApproved(const Offer& offer, const OfferPolicy::Spec& rules) {
  const OfferPolicy::OfferReference self{offer.meta.ns, offer.meta.name, offer.spec.cluster_id};
  return std::ranges::find(rules.approved, self) != rules.approved.end();
}

// Forgetting the namespace must not leave an offer accepted that was meant to be revoked.
bool IsRefused(const Offer& offer, const OfferPolicy::Spec& rules) {
  return std::ranges::any_of(rules.refused, [&](const OfferPolicy::OfferReference& entry) {
    return entry.name == offer.meta.name && entry.cluster_id == offer.spec.cluster_id &&
           (entry.ns.empty() || entry.ns == offer.meta.ns);
  });
}

// What has no price is free.
api::Quantity PriceOf(const Offer& offer, std::string_view resource) {
  const api::Quantity* price = api::Find(offer.spec.terms.prices, resource);
  return price != nullptr ? *price : api::Quantity();
}

// Of a core with 4 GiB, the proportions of a general-purpose machine.
api::Quantity ComparablePrice(const Offer& offer) {
  api::Quantity price = PriceOf(offer, api::kCpu);
  for (int gib = 0; gib < 4; ++gib) price += PriceOf(offer, api::kMemory);
  return price;
}

std::optional<Acceptance> CheckOfferItself(const Offer& offer, Time now) {
  if (offer.meta.deleted) return Refusal("Withdrawn", "The offer is being deleted");
  if (!offer.errors.empty()) return Refusal("Invalid", ToString(offer.errors));
  if (offer.spec.expires_at <= now) {
    return Refusal("Expired", "The offer expired at " + api::FormatTime(offer.spec.expires_at));
  }
  return std::nullopt;
}

std::optional<Acceptance> CheckAgainstRules(const Offer& offer, const OfferPolicy::Spec& rules) {
  if (IsRefused(offer, rules)) {
    return Refusal("RefusedByPolicy", "The OfferPolicy lists the offer under refused");
  }
  if (const auto& allowed = rules.allowed_clusters;
      allowed && std::ranges::find(*allowed, offer.spec.cluster_id) == allowed->end()) {
    return Refusal("ClusterNotAllowed",
                   fmt::format("Cluster {} is not among the OfferPolicy's allowedClusters",
                               offer.spec.cluster_id));
  }
  for (const auto& [resource, most] : rules.max_prices) {
    if (const api::Quantity price = PriceOf(offer, resource); price > most) {
      return Refusal("PriceTooHigh",
                     fmt::format("The price of {} is {}, and the OfferPolicy allows {}", resource,
                                 price.Approximate(), most.Approximate()));
    }
  }
  return std::nullopt;
}

// The refusal of an offer that may not even compete for a place.
std::optional<Acceptance> Disqualify(const Offer& offer, const OfferPolicy& policy, bool incumbent,
                                     bool trusted, Time now) {
  if (auto refusal = CheckOfferItself(offer, now)) return refusal;
  // A policy that can't be read must neither open the door nor drain every node.
  if (!policy.errors.empty()) {
    if (incumbent) return std::nullopt;
    return Acceptance{.reason = "PolicyInvalid", .message = "The OfferPolicy has errors"};
  }
  if (auto refusal = CheckAgainstRules(offer, policy.spec)) return refusal;
  if (incumbent || IsApproved(offer, policy.spec)) return std::nullopt;
  if (policy.spec.accept == OfferPolicy::Accept::kManual) {
    return Acceptance{
        .reason = "AwaitingApproval",
        .message = "The OfferPolicy is Manual and does not list the offer as approved"};
  }
  if (trusted) return std::nullopt;
  return Acceptance{.reason = "AwaitingApproval",
                    .message = fmt::format(
                        "No admin has approved the offer, and namespace {} is not labelled {}=true",
                        offer.meta.ns, api::kPeerLabel)};
}

}  // namespace

bool IsRevoked(const Offer& offer, const OfferPolicy& policy) {
  return policy.errors.empty() && CheckAgainstRules(offer, policy.spec);
}

Acceptances Judge(std::vector<const Offer*> offers, const OfferPolicy& policy,
                  const Acceptances& previous, Time now,
                  const std::set<std::string>& trusted_namespaces) {
  const auto is_incumbent = [&](const Offer* offer) {
    const Acceptance* acceptance = api::Find(previous, offer->meta.uid);
    return acceptance != nullptr && acceptance->accepted();
  };
  std::ranges::sort(offers, {}, [&](const Offer* offer) {
    return std::tuple(!is_incumbent(offer), ComparablePrice(*offer), offer->meta.created,
                      offer->meta.Key());
  });

  Acceptances acceptances;
  std::set<std::string_view> accepted_clusters;
  const std::optional<int64_t> places = policy.spec.max_accepted;
  for (const Offer* offer : offers) {
    Acceptance& acceptance = acceptances[offer->meta.uid];
    const std::string& cluster = offer->spec.cluster_id;
    const bool trusted = offer->meta.ns.empty() || trusted_namespaces.contains(offer->meta.ns);
    if (auto disqualified = Disqualify(*offer, policy, is_incumbent(offer), trusted, now)) {
      acceptance = std::move(*disqualified);
    } else if (accepted_clusters.contains(cluster)) {
      acceptance = Refusal("DuplicateCluster",
                           fmt::format("Another offer of cluster {} is accepted", cluster));
    } else if (!is_incumbent(offer) && places && std::ssize(accepted_clusters) >= *places) {
      acceptance = Refusal(
          "LimitReached",
          fmt::format("No place is free under the OfferPolicy's maxAccepted of {}", *places));
    } else {
      acceptance = {Offer::Phase::kAccepted, "Accepted", "The offer is accepted"};
      accepted_clusters.insert(cluster);
    }
  }
  return acceptances;
}

}  // namespace berth::offer
