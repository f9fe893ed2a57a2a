#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace berth::api {

// The levels of Kubernetes' Pod Security Standards. Each allows less than the one before.
enum class PodSecurity : uint8_t { kPrivileged, kBaseline, kRestricted };

inline constexpr std::array<std::string_view, 3> kPodSecurityNames = {"privileged", "baseline",
                                                                      "restricted"};

// On a namespace.
inline constexpr std::string_view kEnforcedSecurityLabel = "pod-security.kubernetes.io/enforce";

inline std::string_view NameOf(PodSecurity level) {
  return kPodSecurityNames.at(static_cast<size_t>(level));
}

// Any other text promises nothing, so the peer's admission has the last word.
inline PodSecurity PodSecurityNamed(std::string_view name) {
  const auto* found = std::ranges::find(kPodSecurityNames, name);
  return found == kPodSecurityNames.end()
             ? PodSecurity::kPrivileged
             : static_cast<PodSecurity>(found - kPodSecurityNames.begin());
}

}  // namespace berth::api
