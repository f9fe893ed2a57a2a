#pragma once

#include <memory>
#include <string>

#include "api/codec/device_class.h"
#include "api/codec/resource_slice.h"
#include "api/codec/testing.h"

namespace berth::scheduler::devices {

// Of the driver a.io. `spec` has the other fields, in YAML.
inline std::shared_ptr<const api::ResourceSlice> SliceFrom(std::string_view name,
                                                           std::string_view spec) {
  return std::make_shared<const api::ResourceSlice>(codec::DecodeYaml<api::ResourceSlice>(
      fmt::format("{{metadata: {{name: {}}}, spec: {{driver: a.io, {}}}}}", name, spec)));
}

inline std::shared_ptr<const api::DeviceClass> ClassFrom(std::string_view name,
                                                         std::string_view spec = "") {
  return std::make_shared<const api::DeviceClass>(codec::DecodeYaml<api::DeviceClass>(
      fmt::format("{{metadata: {{name: {}}}, spec: {{{}}}}}", name, spec)));
}

inline std::string PoolField(std::string_view name, int generation = 1, int slices = 1) {
  return fmt::format("pool: {{name: {}, generation: {}, resourceSliceCount: {}}}, ", name,
                     generation, slices);
}

}  // namespace berth::scheduler::devices
