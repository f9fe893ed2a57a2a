#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "api/meta.h"

namespace berth::scheduler {

// Follows ReplicaSets and Jobs up to the Deployments and CronJobs that control them.
class Workloads {
 public:
  void Set(const api::ObjectMeta& workload) { controllers_[workload.uid] = workload.controller; }
  void Remove(const std::string& uid) { controllers_.erase(uid); }

  // The controller of the pod's controller, or null.
  const api::OwnerReference* Above(const api::ObjectMeta& pod) const {
    const auto* above = pod.controller ? api::Find(controllers_, pod.controller->uid) : nullptr;
    return above != nullptr && *above ? &**above : nullptr;
  }

  // Whether the pod's ReplicaSet or Job has yet to reach us: its watch may lag the pod's.
  bool Lacks(const api::ObjectMeta& pod) const {
    return pod.controller && !controllers_.contains(pod.controller->uid) &&
           (pod.controller->kind == "ReplicaSet" || pod.controller->kind == "Job");
  }

 private:
  std::unordered_map<std::string, std::optional<api::OwnerReference>> controllers_;
};

}  // namespace berth::scheduler
