#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "api/meta.h"
#include "api/placement.h"
#include "api/quantity.h"

namespace berth::api {

// Identifies a device in the whole cluster.
struct DeviceId {
  std::string driver;
  std::string pool;
  std::string device;

  std::string ToString() const { return driver + "/" + pool + "/" + device; }
  auto operator<=>(const DeviceId&) const = default;
};

// Of an attribute or a capacity. A name that was written without a domain has its driver's.
struct PropertyName {
  std::string domain;
  std::string name;

  static PropertyName Parse(std::string_view text, std::string_view default_domain = {});
  auto operator<=>(const PropertyName&) const = default;
};

// A device's attributes, or its capacities. Like devices in a slice share one list of names.
template <typename Value>
struct DeviceProperties {
  std::shared_ptr<const std::vector<PropertyName>> names;  // Sorted. Null if there are no values.
  std::vector<Value> values;                               // One for each name.

  const Value* Find(std::string_view domain, std::string_view name) const {
    for (size_t i = 0; i < values.size(); ++i) {
      if ((*names)[i].name == name && (*names)[i].domain == domain) return &values[i];
    }
    return nullptr;
  }
};

struct VersionAttribute {
  std::string text;  // A semantic version.

  bool operator==(const VersionAttribute&) const = default;
};

using DeviceAttribute = std::variant<bool, int64_t, std::string, VersionAttribute>;

struct Device {
  std::string name;
  DeviceProperties<DeviceAttribute> attributes;
  DeviceProperties<Quantity> capacity;
  // A field of the device or its slice that Berth doesn't follow, or empty. It views a literal.
  std::string_view unsupported_field;
};

// Some of the devices of one driver's pool.
struct ResourceSlice {
  static constexpr Kind kKind{"resource.k8s.io/v1", "ResourceSlice", "resourceslices",
                              /*namespaced=*/false, /*is_optional=*/true};

  struct Pool {
    std::string name;
    int64_t generation = 0;
    int64_t slice_count = 0;  // How many slices the pool has in this generation.
  };

  ObjectMeta meta;
  std::string driver;
  Pool pool;
  // Which nodes reach the devices. At most one of the three is set, and none if each device
  // chooses its own nodes, which is unsupported.
  std::string node_name;
  std::optional<NodeSelector> node_selector;
  bool all_nodes = false;
  std::vector<Device> devices;
};

// Of any device of these slices, or empty.
std::string_view UnsupportedFieldAmong(auto&& slice_pointers) {
  for (const auto& slice : slice_pointers) {
    for (const Device& it : slice->devices) {
      if (!it.unsupported_field.empty()) return it.unsupported_field;
    }
  }
  return {};
}

}  // namespace berth::api
