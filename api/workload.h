#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/meta.h"
#include "api/selector.h"

// What scheduling needs of the objects that group and govern pods.
namespace berth::api {

struct Namespace {
  static constexpr Kind kKind{"v1", "Namespace", "namespaces", false};
  ObjectMeta meta;
};

struct Job {
  static constexpr Kind kKind{"batch/v1", "Job", "jobs"};
  ObjectMeta meta;
  int64_t succeeded = 0;
};

struct ReplicaSet {
  static constexpr Kind kKind{"apps/v1", "ReplicaSet", "replicasets"};
  ObjectMeta meta;
  LabelSelector selector;
  int64_t replicas = 1;
};

struct Deployment {
  static constexpr Kind kKind{"apps/v1", "Deployment", "deployments"};
  ObjectMeta meta;
  LabelSelector selector;
  int64_t replicas = 1;
};

struct StatefulSet {
  static constexpr Kind kKind{"apps/v1", "StatefulSet", "statefulsets"};
  ObjectMeta meta;
  LabelSelector selector;
  int64_t replicas = 1;
  int64_t first_ordinal = 0;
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

struct NetworkPolicy {
  static constexpr Kind kKind{"networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"};
  ObjectMeta meta;
  LabelSelector selector;  // Unlike a Service's, an empty one selects every pod.
};

struct PodDisruptionBudget {
  static constexpr Kind kKind{"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"};
  ObjectMeta meta;
  LabelSelector selector;  // To preemption, an empty one matches nothing.
  int64_t disruptions_allowed = 0;
  std::vector<std::string> disrupted_pods;  // Counted already.
};

struct PriorityClass {
  static constexpr Kind kKind{"scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", false};
  ObjectMeta meta;
  int64_t value = 0;
  bool may_preempt = true;
  bool is_default = false;
};

}  // namespace berth::api
