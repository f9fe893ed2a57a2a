#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string_view>

namespace berth::api {

// Those of a node's status.declaredFeatures that a new pod can need.
enum NodeFeature { kRestartAllContainers, kUserNamespaceOnHostNetwork, kBindMountOptions };

struct DeclaredFeature {
  std::string_view name;
  int64_t since_minor;  // Before this release of Kubernetes 1, no kubelet declares it.
};

// By NodeFeature.
inline constexpr std::array<DeclaredFeature, 3> kDeclaredFeatures = {{
    {"RestartAllContainersOnContainerExits", 35},
    {"UserNamespacesHostNetworkSupport", 36},
    {"VolumeBindMountOptions", 37},
}};

using NodeFeatures = std::bitset<kDeclaredFeatures.size()>;

}  // namespace berth::api
