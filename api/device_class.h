#pragma once

#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "api/device_config.h"
#include "api/pod.h"

namespace berth::api {

// A kind of device that claims ask for by name.
struct DeviceClass {
  static constexpr Kind kKind{"resource.k8s.io/v1", "DeviceClass", "deviceclasses",
                              /*namespaced=*/false, /*is_optional=*/true};

  ObjectMeta meta;
  // If not empty, pods can ask for its devices as for this resource, with no claim of their own.
  std::string extended_resource;
  std::vector<std::string> selectors;  // In CEL. All must hold.
  std::vector<DeviceConfig> config;
};

using DeviceClasses = std::vector<std::shared_ptr<const DeviceClass>>;

DeviceClasses CollectDeviceClasses(std::ranges::range auto&& pointers) {
  return {pointers.begin(), pointers.end()};
}

// The name of the class whose devices can serve a request for `resource`, if any can.
std::optional<std::string> DeviceClassFor(std::string_view resource, const DeviceClasses& classes);

// What kube-scheduler may place the pod by and Berth can't, so that no opt-in hands it to Berth.
std::optional<std::string> WhatOnlyTheStockSchedulerFollows(const Pod::Spec& pod,
                                                            const DeviceClasses& classes);

}  // namespace berth::api
