#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/bandwidth.h"
#include "api/condition.h"
#include "api/home_tie.h"
#include "api/image.h"
#include "api/meta.h"
#include "api/node_features.h"
#include "api/placement.h"
#include "api/pod_affinity.h"
#include "api/pod_security.h"
#include "api/resources.h"
#include "api/storage.h"
#include "base/copy_on_write.h"

namespace berth::api {

inline constexpr std::string_view kStockScheduler = "default-scheduler";

// A second profile of kube-scheduler's, which GKE gives to pods if the cluster is to be packed.
inline constexpr std::string_view kGkePackingScheduler = "gke.io/optimize-utilization-scheduler";

inline bool IsStockScheduler(std::string_view name) {
  return name == kStockScheduler || name == kGkePackingScheduler;
}

// On a namespace, "true" has the stock scheduler's new pods go to Berth instead.
inline constexpr std::string_view kScheduleLabel = "berth.dev/schedule";

struct HostPort {
  static constexpr std::string_view kEveryAddress = "0.0.0.0";

  std::string ip{kEveryAddress};
  std::string protocol = "TCP";
  int64_t port = 0;

  bool ClashesWith(const HostPort& other) const {
    return port == other.port && protocol == other.protocol &&
           (ip == other.ip || ip == kEveryAddress || other.ip == kEveryAddress);
  }
  bool operator==(const HostPort&) const = default;
};

// The one part of Pod::Spec::unsupported that the plugin DynamicResources takes away.
inline constexpr std::string_view kResourceClaimsField = "spec.resourceClaims";

// An entry of spec.resourceClaims that needs a claim.
struct PodClaim {
  std::string name;
  std::string claim;          // Empty until one has been made from the template.
  std::string from_template;  // Empty if the pod names its claim.

  bool operator==(const PodClaim&) const = default;
};

// What the scopes of a ResourceQuota go by.
struct QuotaTraits {
  std::string priority_class;
  bool has_deadline = false;
  bool is_best_effort = false;
  bool has_cross_namespace_affinity = false;

  bool operator==(const QuotaTraits&) const = default;
};

// What scheduling needs of a Pod.
struct Pod {
  static constexpr Kind kKind{"v1", "Pod", "pods"};

  // All that decides where a pod can go and what it takes there.
  struct Spec {
    std::string scheduler_name;
    int64_t priority = 0;
    bool may_preempt = true;
    Duration grace{};                    // terminationGracePeriodSeconds
    std::optional<Duration> time_limit;  // activeDeadlineSeconds
    std::vector<std::string> gates;
    Placement placement;
    Resources requests;  // The whole pod's: see api/pod_requests.h.
    Resources limits;    // By the same formula. Only quotas look at these two.
    QuotaTraits quota_traits;
    int64_t padded_cpu = 0;
    int64_t padded_memory = 0;
    // Once on a node, a pod with pod-level requests is padded only where none of it states any.
    bool keeps_cpu_padding = true;
    bool keeps_memory_padding = true;
    Bandwidth bandwidth;
    std::vector<HostPort> ports;
    std::vector<ImageId> images;  // One for each container.
    std::vector<AffinityTerm> affinity;
    std::vector<SpreadConstraint> spread;
    PodVolumes volumes;
    std::vector<PodClaim> resource_claims;
    NodeFeatures node_features;  // That its node must declare.
    // What Kubernetes schedules it by and Berth can't, such as "spec.schedulingGroup". A literal.
    std::string_view unsupported;
    HomeTie home_tie = HomeTie::kNone;
    PodSecurity security = PodSecurity::kRestricted;  // The strictest level that it meets.
    uint64_t shape = 0;  // If it may leave: a checksum of what a peer's admission goes by.

    bool operator==(const Spec&) const = default;
  };

  ObjectMeta meta;
  CopyOnWrite<Spec> spec;
  std::string node_name;   // Never in its placement, so that replicas can share their spec.
  bool finished = false;   // Succeeded or Failed: it takes no room.
  bool preempted = false;  // It is terminating because a scheduler evicted it.
  bool lingers = false;    // It was deleted with a longer grace than its spec has.
  std::optional<Time> started;
  std::optional<Time> deadline;  // By activeDeadlineSeconds, once it has started.
  std::string nominated_node;
  std::shared_ptr<const Condition> not_scheduled;  // PodScheduled, unless that is True.
};

// Whether it must be beside pods that are not its like, and so can't be the first to be placed.
inline bool SeeksOtherPods(const Pod& pod) {
  return std::ranges::any_of(pod.spec->affinity, [&](const AffinityTerm& it) {
    return it.IsRequired() && !it.anti && !it.Seeks(pod.meta);
  });
}

}  // namespace berth::api
