#include "cli/validation/custom_kinds.h"

#include <nlohmann/json.hpp>

#include "api/codec/yaml.h"
#include "cli/validation/crd_yaml.h"

namespace berth::cli {
namespace {

std::vector<CustomKind> ReadCustomKinds() {
  std::vector<CustomKind> kinds;
  const std::vector<codec::YamlDocument> crds = codec::YamlToJson(CrdYaml()).value();
  for (const codec::YamlDocument& crd : crds) {
    const nlohmann::json spec = nlohmann::json::parse(crd.json).at("spec");
    for (const nlohmann::json& version : spec.at("versions")) {
      kinds.push_back(
          {spec.at("group").get<std::string>() + "/" + version.at("name").get<std::string>(),
           spec.at("names").at("kind").get<std::string>(), spec.at("scope") == "Namespaced",
           std::make_shared<nlohmann::json>(version.at("schema").at("openAPIV3Schema"))});
    }
  }
  return kinds;
}

}  // namespace

const std::vector<CustomKind>& CustomKinds() {
  static const std::vector<CustomKind> kKinds = ReadCustomKinds();
  return kKinds;
}

}  // namespace berth::cli
