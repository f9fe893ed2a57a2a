#include "testing/rig/builders.h"

#include <nlohmann/json.hpp>

#include "api/codec/node.h"
#include "api/codec/pod.h"
#include "api/codec/yaml.h"
#include "base/check.h"

namespace berth::scheduler::testing {

std::string ObjectJson(const api::Kind& kind, std::string_view name, std::string_view yaml,
                       std::string_view overlay) {
  nlohmann::json json = nlohmann::json::parse(ToJson(yaml));
  json["metadata"].update({{"name", name}, {"uid", name}, {"generation", 1}});
  if (kind.namespaced) json["metadata"]["namespace"] = "shop";
  json.merge_patch(nlohmann::json::parse(ToJson(overlay)));
  return json.dump();
}

std::string ToJson(std::string_view fields) {
  const auto documents = codec::YamlToJson(fmt::format("{{{}}}", fields));
  if (!documents) Die(fmt::format("{}: {}", documents.error().message, fields).c_str());
  return documents->front().json;
}

api::Node MakeNode(std::string_view name, std::string_view allocatable, std::string_view yaml) {
  return MakeObject<api::Node>(
      name,
      fmt::format("metadata: {{labels: {{kubernetes.io/hostname: '{}'}}}}, "
                  "status: {{allocatable: {{pods: 110, {}}}}}",
                  name, allocatable),
      yaml);
}

api::Pod MakePod(std::string_view name, std::string_view requests, std::string_view yaml) {
  return MakeObject<api::Pod>(
      name,
      fmt::format(
          "spec: {{schedulerName: berth, containers: [{{resources: {{requests: {{{}}}}}}}]}}",
          requests),
      yaml);
}

api::Pod MakeOwner(std::string_view name, std::string_view requests, std::string_view yaml) {
  api::Pod pod = MakePod(name, requests, yaml);
  pod.meta.labels["app"] = "web";
  return pod;
}

api::Reservation MakeReservation(std::string_view name, std::string_view resources,
                                 std::string_view spec) {
  return MakeObject<api::Reservation>(
      name,
      fmt::format(
          "spec: {{resources: {{{}}}, owners: [{{selector: {{matchLabels: {{app: web}}}}}}]}}",
          resources),
      fmt::format("spec: {{{}}}", spec));
}

}  // namespace berth::scheduler::testing
