#pragma once

#include <string>
#include <string_view>

#include "api/resources.h"

// The devices of a DeviceClass are counted as one resource, which has the name that quotas give it.
// No kubelet or other scheduler knows of that, so it never appears in a pod that Berth writes.
namespace berth::api {

inline constexpr std::string_view kDeviceResourceSuffix = ".deviceclass.resource.k8s.io/devices";

inline std::string DeviceResourceOf(std::string_view device_class) {
  return std::string(device_class).append(kDeviceResourceSuffix);
}

inline bool IsADeviceResource(std::string_view resource) {
  return resource.ends_with(kDeviceResourceSuffix);
}

inline std::string_view DeviceClassOf(std::string_view resource) {
  return resource.substr(0, resource.size() - kDeviceResourceSuffix.size());
}

Resources WithoutDevices(const Resources& resources);
inline Resources DevicesAmong(const Resources& resources) {
  return resources.Without(WithoutDevices(resources));
}

}  // namespace berth::api
