#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/meta.h"
#include "api/selector.h"

namespace berth::api {

// One term of a pod's affinity or anti-affinity to other pods.
struct AffinityTerm {
  bool anti = false;
  int64_t weight = 0;  // 0 if it is required.
  std::string topology_key;
  std::optional<LabelSelector> selector;  // Nothing matches no pod.
  std::vector<std::string> namespaces;    // The pod's own, if neither this nor the next was given.
  std::optional<LabelSelector> namespace_selector;

  bool IsRequired() const { return weight == 0; }

  // Whether it is a required affinity that this pod may satisfy, whatever its namespace's labels.
  bool Seeks(const ObjectMeta& pod) const {
    return IsRequired() && !anti && selector && selector->Matches(pod.labels) &&
           (namespace_selector || std::ranges::count(namespaces, pod.ns) != 0);
  }
  auto operator<=>(const AffinityTerm&) const = default;
};

struct SpreadConstraint {
  std::string topology_key;
  int64_t max_skew = 1;
  bool required = false;  // DoNotSchedule
  int64_t min_domains = 1;
  bool honors_affinity = true;
  bool honors_taints = false;
  std::optional<LabelSelector> selector;  // With matchLabelKeys. Nothing matches no pod.

  bool operator==(const SpreadConstraint&) const = default;
};

}  // namespace berth::api
