#include "api/device_class.h"

#include <fmt/core.h>

namespace berth::api {

std::optional<std::string> DeviceClassFor(std::string_view resource, const DeviceClasses& classes) {
  // Every class also has a resource that is named after it.
  constexpr std::string_view kByName = "deviceclass.resource.kubernetes.io/";
  if (resource.starts_with(kByName)) return std::string(resource.substr(kByName.size()));
  for (const auto& it : classes) {
    if (it->extended_resource == resource) return it->meta.name;
  }
  return std::nullopt;
}

std::optional<std::string> WhatOnlyTheStockSchedulerFollows(const Pod::Spec& pod,
                                                            const DeviceClasses& classes) {
  if (!pod.unsupported.empty() && pod.unsupported != kResourceClaimsField)
    return std::string(pod.unsupported);
  for (const auto& [resource, amount] : pod.requests) {
    if (const auto name = DeviceClassFor(resource, classes))
      return fmt::format("a request for {} from DeviceClass {}", resource, *name);
  }
  return std::nullopt;
}

}  // namespace berth::api
