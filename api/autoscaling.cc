#include "api/autoscaling.h"

#include <algorithm>
#include <array>

namespace berth::api {
namespace {

constexpr std::array<std::string_view, 9> kStartupTaints = {
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/network-unavailable",
    "node.cloudprovider.kubernetes.io/uninitialized",
    "node.cluster.x-k8s.io/uninitialized",
    "karpenter.sh/unregistered",
    "startup-taint.cluster-autoscaler.kubernetes.io/*",
    "ignore-taint.cluster-autoscaler.kubernetes.io/*",
    "readiness.k8s.io/*",
    "*/agent-not-ready",
};

}  // namespace

bool IsStartupTaint(std::string_view key, std::span<const std::string> more) {
  const auto matches = [&](std::string_view pattern) {
    if (pattern.starts_with('*')) return key.ends_with(pattern.substr(1));
    if (pattern.ends_with('*')) return key.starts_with(pattern.substr(0, pattern.size() - 1));
    return key == pattern;
  };
  return std::ranges::any_of(kStartupTaints, matches) || std::ranges::any_of(more, matches);
}

std::vector<Toleration> TolerationsForResources(const Resources& requests) {
  std::vector<Toleration> tolerations;
  for (const auto& [name, amount] : requests) {
    const bool is_extended =
        name.find('/') != std::string::npos && name.find("kubernetes.io/") == std::string::npos;
    if (is_extended) tolerations.push_back({.key = name, .effect = TaintEffect::kNoSchedule});
  }
  return tolerations;
}

}  // namespace berth::api
