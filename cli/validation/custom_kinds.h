#pragma once

#include <memory>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace berth::cli {

// What a CRD says of one version of its kind.
struct CustomKind {
  std::string api_version;
  std::string name;
  bool namespaced = false;
  std::shared_ptr<const nlohmann::json> schema;
};

// Those that Berth installs.
const std::vector<CustomKind>& CustomKinds();

}  // namespace berth::cli
