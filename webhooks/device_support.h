#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "api/device_class.h"
#include "api/resource_claim.h"

namespace berth::webhooks {

// What admission can see of the cluster's devices.
struct DeviceLookups {
  using Template = std::shared_ptr<const api::ResourceClaimTemplate>;

  api::DeviceClasses classes;
  std::function<Template(const std::string& key)> find_template = [](const auto&) {
    return nullptr;
  };
  // Of any device that is offered, or empty.
  std::function<std::string_view()> find_unsupported_field = [] { return std::string_view(); };
};

// As api::WhatOnlyTheStockSchedulerFollows, and what it can tell of the pod's claims.
std::optional<std::string> WhatBerthCannotFollow(const api::Pod& pod, const DeviceLookups& devices);

}  // namespace berth::webhooks
