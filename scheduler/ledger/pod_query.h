#pragma once

#include <optional>
#include <set>
#include <string>

#include "api/meta.h"
#include "api/selector.h"

namespace berth::scheduler {

struct PodQuery {
  std::optional<std::set<std::string>> namespaces;  // Nothing for all.
  api::LabelSelector selector;
  bool living_only = false;  // Leaves out pods that are terminating.

  bool Matches(const api::ObjectMeta& pod) const {
    return (!namespaces || namespaces->contains(pod.ns)) && !(living_only && pod.deleted) &&
           selector.Matches(pod.labels);
  }
  auto operator<=>(const PodQuery&) const = default;
};

}  // namespace berth::scheduler
