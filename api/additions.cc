#include "api/additions.h"

#include <algorithm>

#include "api/offloading.h"

namespace berth::api {
namespace {

// Every pod may outstay a failed node for a while, and no slot goes to a virtual one.
bool OpensNoNodeToASlot(const Toleration& it) {
  const bool is_of_a_failed_node =
      it.key == "node.kubernetes.io/not-ready" || it.key == "node.kubernetes.io/unreachable";
  return it.key == kVirtualNodeTaint ||
         (is_of_a_failed_node && it.effect == TaintEffect::kNoExecute);
}

}  // namespace

Additions Additions::Between(const Pod::Spec& templated, const Pod::Spec& admitted) {
  Additions added{.requests = admitted.requests.Without(templated.requests)};
  for (const auto& [key, value] : admitted.placement.node_selector) {
    if (!templated.placement.node_selector.contains(key)) added.node_selector[key] = value;
  }
  for (const Toleration& it : admitted.placement.tolerations) {
    if (OpensNoNodeToASlot(it) || std::ranges::count(templated.placement.tolerations, it) != 0)
      continue;
    added.tolerations.push_back(it);
  }
  if (admitted.scheduler_name != templated.scheduler_name)
    added.scheduler_name = admitted.scheduler_name;
  return added;
}

void Additions::ApplyTo(Pod::Spec& pod) const {
  pod.requests += requests;
  pod.placement.node_selector.insert(node_selector.begin(), node_selector.end());
  std::ranges::copy(tolerations, std::back_inserter(pod.placement.tolerations));
  if (!scheduler_name.empty() && IsStockScheduler(pod.scheduler_name))
    pod.scheduler_name = scheduler_name;
}

}  // namespace berth::api
