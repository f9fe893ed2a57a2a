#pragma once

// A pod leaves only if it means the same at the peer. Admission, the scheduler and the virtual
// kubelet all ask here, since a pod can get past the first two. Each reason completes the sentence
// "The pod cannot leave, as …".

#include <optional>
#include <string>
#include <vector>

#include "api/offer_terms.h"
#include "api/offloading.h"
#include "api/pod.h"
#include "api/workload.h"

namespace berth::api {

// What the pod itself says.
std::optional<std::string> WhyPodStaysHome(const Pod& pod);

// A Service or a NetworkPolicy, neither of which reaches a twin.
struct NetworkTie {
  const Kind* kind;
  const ObjectMeta* object;

  std::string Reason() const;
};

// Those that select the pod, unless it has offload: Always. Both ranges hold pointers, to the
// objects of the pod's namespace.
std::vector<NetworkTie> NetworkTiesOf(const ObjectMeta& pod, auto&& services, auto&& policies) {
  std::vector<NetworkTie> ties;
  if (PodAlwaysOffloads(pod.annotations)) return ties;
  for (const auto& service : services) {
    if (!service->selector.requirements.empty() && service->selector.Matches(pod.labels)) {
      ties.push_back({&Service::kKind, &service->meta});
    }
  }
  for (const auto& policy : policies) {
    if (policy->selector.Matches(pod.labels))
      ties.push_back({&NetworkPolicy::kKind, &policy->meta});
  }
  return ties;
}

// The part of a pod's node selector and affinity that is left for the peer's scheduler to honour,
// or nothing if no node there can match. What the virtual node's labels or the offer's selector
// answer is settled here. The rest travels: that a virtual node lacks a label says nothing of the
// nodes behind it.
std::optional<Placement> PlacementAtPeer(const Placement& home, const ObjectMeta& virtual_node,
                                         const StringMap& offer_selector);

bool ToleratesVirtualNodes(const Placement& placement);

// Whether it selects by architecture or operating system.
bool NamesAPlatform(const Placement& placement);

// Whether the twin could go to the peer's nodes of that platform. In what the pod doesn't name, it
// gets the offer's own.
bool AcceptsPlatform(const Placement& home, const ObjectMeta& virtual_node, const Platform& offered,
                     const Platform& platform);

// Whether that is so of any room that the virtual node lists, whatever its own labels say.
bool AcceptsAnyPlatformOf(const Placement& home, const ObjectMeta& virtual_node);

// The labels of the offer's platform by which the pod doesn't select.
StringMap PlatformLeftOpenBy(const Placement& home, const Platform& offered);

inline constexpr std::string_view kNoPeerNodeMatches =
    "its node selector or affinity excludes the nodes on offer";

}  // namespace berth::api
