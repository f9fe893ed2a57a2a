#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "api/condition.h"
#include "api/field_error.h"
#include "api/offer.h"

namespace berth::api {

// Some of this cluster's room, on offer to one other cluster, the consumer.
struct CapacityShare {
  static constexpr Kind kKind{"berth.dev/v1alpha1", "CapacityShare", "capacityshares", false};
  static constexpr int64_t kDefaultPercentage = 30;

  enum class OfferKind { kResourceOffer, kAdvertisement };
  static constexpr std::array<std::string_view, 2> kOfferKindNames = {"ResourceOffer",
                                                                      "Advertisement"};

  struct Spec {
    std::string cluster_id;  // Ours. It also names the offer, and its Secret at the consumer.
    std::string secret;      // In Berth's namespace, with a kubeconfig for the consumer.
    OfferKind offer_kind = OfferKind::kResourceOffer;
    std::string ns;  // Where the consumer's twins run.
    std::optional<int64_t> percentage;
    ResourceList resources;
    std::string reservation;  // In `ns`.
    StringMap node_selector;
    std::vector<std::string> tolerated_taints;
    std::string priority_class;
    bool allows_holds = false;
    ResourceList prices;
    StringMap labels;
    LimitRange limits;
    Duration ttl = std::chrono::minutes(30);
  };

  struct Status {
    int64_t observed_generation = 0;
    Offer::Phase verdict = Offer::Phase::kUndecided;
    ResourceList offered;
    std::optional<Time> expires_at;
    Conditions conditions;

    bool operator==(const Status&) const = default;
  };

  ObjectMeta meta;
  Spec spec;
  Status status;
  FieldErrors errors;  // Of a spec that got past the webhook.

  bool TakesHolds() const { return spec.allows_holds && spec.reservation.empty(); }

  const Kind& offer_kind() const {
    return spec.offer_kind == OfferKind::kAdvertisement ? Advertisement::kKind
                                                        : ResourceOffer::kKind;
  }
};

}  // namespace berth::api
