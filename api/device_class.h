#pragma once

#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "api/pod.h"

namespace berth::api {

// Pods can ask for its devices as for an extended resource, with no claim of their own.
struct DeviceClass {
  static constexpr Kind kKind{"resource.k8s.io/v1", "DeviceClass", "deviceclasses",
                              /*namespaced=*/false, /*is_optional=*/true};

  ObjectMeta meta;
  std::string extended_resource;  // May be empty.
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
