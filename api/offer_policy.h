#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/condition.h"
#include "api/field_error.h"
#include "api/meta.h"
#include "api/resources.h"

namespace berth::api {

// Which offers this cluster accepts. A default-constructed one is what applies when there is none.
struct OfferPolicy {
  static constexpr Kind kKind{"berth.dev/v1alpha1", "OfferPolicy", "offerpolicies", false};
  static constexpr std::string_view kName = "default";

  enum class Accept { kAutomatic, kManual };
  static constexpr std::array<std::string_view, 2> kAcceptNames = {"AutoAcceptMax", "Manual"};

  // With the cluster's id, so that another cluster's offer can't inherit an approval by its name.
  struct OfferReference {
    std::string ns;
    std::string name;
    std::string cluster_id;

    bool operator==(const OfferReference&) const = default;
  };

  // An empty list allows nothing, whereas an absent one takes the default.
  template <typename T>
  using AllowList = std::optional<std::vector<T>>;

  struct Spec {
    Accept accept = Accept::kAutomatic;
    std::optional<int64_t> max_accepted;
    ResourceList max_prices;
    AllowList<std::string> allowed_clusters;
    AllowList<std::string> allowed_labels;
    AllowList<std::string> allowed_servers;  // CIDR ranges.
    std::vector<OfferReference> approved;
    std::vector<OfferReference> refused;
    Duration unschedulable_timeout = std::chrono::minutes(5);  // Zero is for ever.
    Duration drain_timeout = std::chrono::hours(1);
  };

  struct Status {
    int64_t observed_generation = 0;
    int64_t accepted = 0;
    Conditions conditions;

    bool operator==(const Status&) const = default;
  };

  ObjectMeta meta;
  Spec spec;
  Status status;
  FieldErrors errors;  // Of a spec that got past the webhook.
};

}  // namespace berth::api
