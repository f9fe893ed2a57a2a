#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace berth::virtual_kubelet {

// What an API server asks of a kubelet about a pod.
struct PodRequest {
  std::string action;  // "logs", "exec", "attach" or "port-forward", as kubectl calls them.
  std::string pod_key;
  std::string log_query;  // For the twin's `log`: escaped, and of known parameters only.

  // Nothing for any other path.
  static std::optional<PodRequest> Parse(std::string_view target);
};

}  // namespace berth::virtual_kubelet
