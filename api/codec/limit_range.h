#pragma once

#include <nlohmann/json_fwd.hpp>

#include "api/codec/value.h"
#include "api/meta.h"

namespace berth::codec {

// A namespace's LimitRange, with the defaults that the API server gives its own fields.
struct LimitRange {
  static constexpr api::Kind kKind{"v1", "LimitRange", "limitranges"};

  struct Bounds {
    api::ResourceList min;
    api::ResourceList max;
    api::ResourceList max_ratio;  // Of a limit to its request.
  };

  api::ObjectMeta meta;
  api::ResourceList default_requests;  // Both of each container.
  api::ResourceList default_limits;
  Bounds container;
  Bounds pod;
  Bounds claim;

  // After DefaultRequestsToLimits, which comes first at the API server too.
  void GiveDefaultsTo(nlohmann::json& pod_spec) const;

  Result<> CheckPod(Value pod_spec) const;
  Result<> CheckClaim(int64_t bytes) const;
};

void DefaultRequestsToLimits(nlohmann::json& pod_spec);

// Init containers first.
std::vector<Value> ContainersOf(Value pod_spec);

template <>
LimitRange Decode(Value object);

}  // namespace berth::codec
