#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/meta.h"
#include "api/selector.h"

// What scheduling needs of the objects that group pods.
namespace berth::api {

struct Namespace {
  static constexpr Kind kKind{"v1", "Namespace", "namespaces", false};
  ObjectMeta meta;
};

struct Job {
  static constexpr Kind kKind{"batch/v1", "Job", "jobs"};
  ObjectMeta meta;
};

struct ReplicaSet {
  static constexpr Kind kKind{"apps/v1", "ReplicaSet", "replicasets"};
  ObjectMeta meta;
  LabelSelector selector;
};

struct StatefulSet {
  static constexpr Kind kKind{"apps/v1", "StatefulSet", "statefulsets"};
  ObjectMeta meta;
  LabelSelector selector;
};

struct ReplicationController {
  static constexpr Kind kKind{"v1", "ReplicationController", "replicationcontrollers"};
  ObjectMeta meta;
  LabelSelector selector;
};

struct Service {
  static constexpr Kind kKind{"v1", "Service", "services"};
  ObjectMeta meta;
  LabelSelector selector;
};

struct PodDisruptionBudget {
  static constexpr Kind kKind{"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"};
  ObjectMeta meta;
  LabelSelector selector;  // To preemption, an empty one matches nothing.
  int64_t disruptions_allowed = 0;
  std::vector<std::string> disrupted_pods;  // Counted already.
};

}  // namespace berth::api
