#pragma once

#include <functional>
#include <string>
#include <vector>

#include "api/pod.h"

namespace berth::api {

// Has the replicas of a workload share one spec, which is most of a pod's memory. It remembers only
// the latest spec of each controller, and only so many of those.
class SpecPool {
 public:
  // Changes nothing that can be read from the pod.
  void Share(Pod& pod) {
    const std::string& maker = pod.meta.controller ? pod.meta.controller->uid : pod.meta.ns;
    CopyOnWrite<Pod::Spec>& latest = latest_[std::hash<std::string>()(maker) % latest_.size()];
    if (latest != pod.spec) latest = pod.spec;
    pod.spec = latest;
  }

 private:
  static constexpr size_t kPlaces = 4096;

  std::vector<CopyOnWrite<Pod::Spec>> latest_{kPlaces};
};

}  // namespace berth::api
