#include "e2e/nodes/node_manifest.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"

namespace berth::lab {

std::string NodeManifest(std::string_view name, const NodeOptions& options) {
  using nlohmann::json;
  const auto overlaid = [](json defaults, const api::StringMap& entries) {
    for (const auto& [key, value] : entries) defaults[key] = value;
    return defaults;
  };
  const json labels = overlaid(
      {{kSimulatedLabel, "true"}, {"kubernetes.io/hostname", name}, {"kubernetes.io/os", "linux"}},
      options.labels);
  const json annotations = overlaid(json::object(), options.annotations);
  const json resources = overlaid(
      {{"cpu", options.cpu}, {"memory", options.memory}, {"pods", "110"}}, options.resources);
  const json conditions = codec::Encode(api::Conditions{
      {.type = "Ready", .status = "True", .reason = "Simulated", .last_transition = Now()}});
  return codec::Dump(
      {{"apiVersion", "v1"},
       {"kind", "Node"},
       {"metadata", {{"name", name}, {"labels", labels}, {"annotations", annotations}}},
       {"status",
        {{"capacity", resources}, {"allocatable", resources}, {"conditions", conditions}}}});
}

}  // namespace berth::lab
