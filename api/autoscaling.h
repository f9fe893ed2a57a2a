#pragma once

// What Berth must know of node autoscalers, and of the clusters that they run in.

#include <span>
#include <string>
#include <string_view>

#include "api/meta.h"
#include "api/placement.h"
#include "api/resources.h"

namespace berth::api {

inline constexpr std::string_view kHostnameLabel = "kubernetes.io/hostname";

// Karpenter's: the taint of a node that it is replacing, and the annotation of a pod that it must
// not evict.
inline constexpr const char* kDisruptedTaint = "karpenter.sh/disrupted";
inline constexpr std::string_view kDoNotDisruptKey = "karpenter.sh/do-not-disrupt";

// Karpenter's record of a node.
struct NodeClaim {
  static constexpr Kind kKind{"karpenter.sh/v1", "NodeClaim", "nodeclaims", /*namespaced=*/false,
                              /*is_optional=*/true};

  ObjectMeta meta;
  std::string node;
  bool has_drifted = false;
};

// Whether a taint of this key goes by itself once its node has started. Each of `more` is a key,
// which may begin or end in a `*`.
bool IsStartupTaint(std::string_view key, std::span<const std::string> more);

// An annotation of the shields' PriorityClass. It is "true" while the API server lets a pod
// tolerate the taints that are named after the extended resources which it requests.
inline constexpr std::string_view kResourceTolerationKey = "berth.dev/extended-resource-toleration";

// What such an API server adds to a pod of this size.
std::vector<Toleration> TolerationsForResources(const Resources& requests);

}  // namespace berth::api
