#pragma once

#include <cstdlib>
#include <string_view>

namespace berth::lab {

// Whether the lab was asked for a release before 1.34, whose kube-scheduler Berth follows.
inline bool IsOlderKubernetes() {
  const char* version = std::getenv("BERTH_KUBERNETES_VERSION");
  return version != nullptr && std::string_view(version) < "1.34";
}

}  // namespace berth::lab
