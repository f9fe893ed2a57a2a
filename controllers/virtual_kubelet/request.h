#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace berth::virtual_kubelet {

// What an API server asks of a kubelet about a pod, in the words that the peer's API server takes.
struct PodRequest {
  std::string subresource;  // "log", "exec", "attach" or "portforward".
  std::string pod_key;
  std::string query;  // Escaped, and of known parameters only.

  // Nothing for any other path, or if it is malformed.
  static std::optional<PodRequest> Parse(std::string_view target);
};

// The node whose resource metrics `target` asks for, if it does.
std::optional<std::string> NodeOfMetricsRequest(std::string_view target);

}  // namespace berth::virtual_kubelet
