#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "api/resource_slice.h"
#include "scheduler/devices/cel/value.h"

namespace berth::cel {

// Reads a device as the variable `device` and its maps show it.
struct DeviceView {
  std::optional<Value> Field(std::string_view name) const;
  // Every domain is found, if only as an empty map, though only those in use are keys.
  std::optional<Value> Find(const Map& map, const std::string& key) const;
  List Keys(const Map& map) const;

  std::string_view driver;
  const api::Device& device;
};

}  // namespace berth::cel
