#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "api/condition.h"
#include "api/field_error.h"
#include "api/meta.h"
#include "api/offer_terms.h"
#include "api/resources.h"

namespace berth::api {

inline constexpr std::string_view kVirtualNodePrefix = "liqo-";

// With "true", the label by which an admin trusts a namespace's ResourceOffers.
inline constexpr std::string_view kPeerLabel = "berth.dev/peer";

struct Image {
  std::vector<std::string> names;
  int64_t size_bytes = 0;

  bool operator==(const Image&) const = default;
};

// Another cluster's offer of capacity: an Advertisement or a ResourceOffer. The two differ only in
// scope, so meta.Key() is unique across both.
struct Offer {
  enum class Phase { kUndecided, kAccepted, kRefused };
  static constexpr std::array<std::string_view, 3> kPhaseNames = {"", "Accepted", "Refused"};

  struct Reference {
    std::string ns;
    std::string name;

    bool operator==(const Reference&) const = default;
  };

  struct Spec {
    std::string cluster_id;
    Reference kubeconfig;  // A Secret.
    Time expires_at;       // timeToLive
    ResourceList capacity;
    OfferTerms terms;
    TwinPlacement placement;
    StringMap labels;
    std::vector<Image> images;
    NameMap<ResourceList> neighbors;

    bool operator==(const Spec&) const = default;
  };

  struct Status {
    Phase phase = Phase::kUndecided;
    std::string node;   // Empty while there is none.
    Reference kubelet;  // The Deployment that runs the node.
    Conditions conditions;

    bool operator==(const Status&) const = default;
  };

  ObjectMeta meta;
  Spec spec;
  Status status;
  FieldErrors errors;  // Of a spec that got past the webhook.

  const Kind& kind() const;
};

struct Advertisement : Offer {
  static constexpr Kind kKind{"sharing.liqo.io/v1alpha1", "Advertisement", "advertisements", false};
};

struct ResourceOffer : Offer {
  static constexpr Kind kKind{"sharing.liqo.io/v1alpha1", "ResourceOffer", "resourceoffers"};
};

inline const Kind& Offer::kind() const {
  return meta.ns.empty() ? Advertisement::kKind : ResourceOffer::kKind;
}

inline std::string VirtualNodeName(std::string_view cluster_id) {
  return std::string(kVirtualNodePrefix).append(cluster_id);
}

}  // namespace berth::api
