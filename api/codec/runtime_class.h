#pragma once

#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "api/codec/value.h"
#include "api/meta.h"
#include "api/placement.h"

namespace berth::codec {

struct RuntimeClass {
  static constexpr api::Kind kKind{"node.k8s.io/v1", "RuntimeClass", "runtimeclasses", false};

  api::ObjectMeta meta;
  api::ResourceList overhead;
  api::StringMap node_selector;
  std::vector<api::Toleration> tolerations;

  // Fails if the pod says otherwise. `stated_overhead` is the pod's own.
  Result<> AddTo(nlohmann::json& pod_spec, const api::ResourceList& stated_overhead) const;
};

template <>
RuntimeClass Decode(Value object);

}  // namespace berth::codec
