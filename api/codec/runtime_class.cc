#include "api/codec/runtime_class.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/placement.h"

namespace berth::codec {

Result<> RuntimeClass::AddTo(nlohmann::json& pod_spec,
                             const api::ResourceList& stated_overhead) const {
  if (!stated_overhead.empty() && stated_overhead != overhead) {
    return Fail("spec.overhead is not that of RuntimeClass {}", meta.name);
  }
  pod_spec["overhead"] = Encode(overhead);
  for (const auto& [key, value] : node_selector) {
    nlohmann::json& selected = pod_spec["nodeSelector"][key];
    if (!selected.is_null() && selected != value) {
      return Fail("RuntimeClass {} needs nodes with {}={}, against spec.nodeSelector", meta.name,
                  key, value);
    }
    selected = value;
  }
  nlohmann::json& all = pod_spec["tolerations"];
  for (const nlohmann::json& toleration : Encode(tolerations)) {
    if (std::find(all.begin(), all.end(), toleration) == all.end()) all.push_back(toleration);
  }
  return {};
}

template <>
RuntimeClass Decode(Value object) {
  return {DecodeMeta(object["metadata"]), object["overhead"]["podFixed"].ResourceList(),
          object["scheduling"]["nodeSelector"].StringMap(),
          DecodeTolerations(object["scheduling"]["tolerations"])};
}

}  // namespace berth::codec
