#pragma once

#include <string>
#include <string_view>

#include "api/string_map.h"

namespace berth::lab {

// The label by which SimulatedNodes knows its nodes. Its value is "true".
inline constexpr std::string_view kSimulatedLabel = "lab.berth.dev/simulated";

struct NodeOptions {
  std::string cpu = "4";
  std::string memory = "16Gi";
  api::StringMap resources;  // Any others. There is room for 110 pods unless this says otherwise.
  api::StringMap labels;
  api::StringMap annotations;
};

// A simulated Node as JSON, which is Ready once it is created.
std::string NodeManifest(std::string_view name, const NodeOptions& options = {});

}  // namespace berth::lab
