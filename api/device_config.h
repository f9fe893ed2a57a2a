#pragma once

#include <string>
#include <vector>

namespace berth::api {

// Settings for a driver, which a scheduler only copies from a class or a claim to an allocation.
struct DeviceConfig {
  enum class Source { kClass, kClaim };

  Source source = Source::kClaim;
  std::vector<std::string> requests;  // Those that it applies to; empty for all.
  std::string driver;
  std::string parameters;  // JSON.

  bool operator==(const DeviceConfig&) const = default;
};

}  // namespace berth::api
