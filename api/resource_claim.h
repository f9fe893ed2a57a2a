#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/device_config.h"
#include "api/meta.h"
#include "api/placement.h"
#include "api/resource_slice.h"

namespace berth::api {

inline constexpr int64_t kMaxDevicesPerClaim = 32;
inline constexpr size_t kMaxConsumersPerClaim = 256;

struct DeviceRequest {
  struct Alternative {
    std::string name;  // As a result names it: "request", or "request/alternative".
    std::string device_class;
    std::vector<std::string> selectors;  // In CEL. All must hold.
    bool all = false;                    // Every device that matches, whatever `count` is.
    int64_t count = 1;
    bool admin_access = false;

    bool operator==(const Alternative&) const = default;
  };

  std::string name;
  std::vector<Alternative> alternatives;  // One for `exactly`, or those of `firstAvailable`.

  bool operator==(const DeviceRequest&) const = default;
};

// The devices of some requests must all have one value of an attribute.
struct DeviceConstraint {
  std::vector<std::string> requests;  // Requests or alternatives; empty for all.
  PropertyName match_attribute;

  bool operator==(const DeviceConstraint&) const = default;
};

struct DeviceAllocation {
  struct Result {
    std::string request;
    DeviceId id;
    bool admin_access = false;  // Such a result doesn't make the device busy.

    bool operator==(const Result&) const = default;
  };

  std::vector<Result> results;
  std::optional<NodeSelector> node_selector;  // Nothing if every node reaches the devices.
  std::vector<DeviceConfig> config;
  // A field of a stored result that Berth doesn't follow, or empty. It views a literal.
  std::string_view unsupported_field;

  bool operator==(const DeviceAllocation&) const = default;
};

struct ResourceClaim {
  static constexpr Kind kKind{"resource.k8s.io/v1", "ResourceClaim", "resourceclaims",
                              /*namespaced=*/true, /*is_optional=*/true};

  struct Spec {
    std::vector<DeviceRequest> requests;
    std::vector<DeviceConstraint> constraints;
    std::vector<DeviceConfig> config;
    // The path from `spec` to a field that Berth doesn't follow, or empty.
    std::string unsupported_field;

    bool operator==(const Spec&) const = default;
  };

  struct Consumer {
    std::string api_group;
    std::string resource;  // "pods"
    std::string name;
    std::string uid;

    bool operator==(const Consumer&) const = default;
  };

  ObjectMeta meta;
  Spec spec;
  std::optional<DeviceAllocation> allocation;
  std::vector<Consumer> reserved_for;
};

struct ResourceClaimTemplate {
  static constexpr Kind kKind{"resource.k8s.io/v1", "ResourceClaimTemplate",
                              "resourceclaimtemplates", /*namespaced=*/true, /*is_optional=*/true};

  ObjectMeta meta;
  ResourceClaim::Spec spec;  // Of the claims that are made from it.
};

}  // namespace berth::api
