#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/meta.h"
#include "api/selector.h"
#include "api/storage.h"

// What scheduling needs of the objects that group and govern pods. Few pod templates are ever read,
// so each stays JSON until then: see api/codec/pod_template.h.
namespace berth::api {

struct Namespace {
  static constexpr Kind kKind{"v1", "Namespace", "namespaces", false};
  ObjectMeta meta;
};

struct Job {
  static constexpr Kind kKind{"batch/v1", "Job", "jobs"};
  ObjectMeta meta;
  int64_t succeeded = 0;
  std::optional<Duration> time_limit;  // activeDeadlineSeconds
  std::optional<Time> deadline;        // By when its pods are stopped, once it has started.
  std::string pod_template;

  bool HasSpecOf(const Job& other) const {
    return meta.generation == other.meta.generation && deadline == other.deadline;
  }
};

struct CronJob {
  static constexpr Kind kKind{"batch/v1", "CronJob", "cronjobs"};
  ObjectMeta meta;
  std::string pod_template;
};

struct PodTemplate {
  static constexpr Kind kKind{"v1", "PodTemplate", "podtemplates"};
  ObjectMeta meta;
  std::string pod_template;
};

struct ReplicaSet {
  static constexpr Kind kKind{"apps/v1", "ReplicaSet", "replicasets"};
  ObjectMeta meta;
  LabelSelector selector;
  int64_t replicas = 1;
  std::string pod_template;  // Empty for a Deployment's past revisions, of which there are many.
};

struct Deployment {
  static constexpr Kind kKind{"apps/v1", "Deployment", "deployments"};
  ObjectMeta meta;
  LabelSelector selector;
  int64_t replicas = 1;
  std::string pod_template;
};

struct StatefulSet {
  static constexpr Kind kKind{"apps/v1", "StatefulSet", "statefulsets"};
  ObjectMeta meta;
  LabelSelector selector;
  int64_t replicas = 1;
  int64_t first_ordinal = 0;
  std::string pod_template;
  std::string
      revision;  // Labels the pods of that template. Empty until its controller has seen it.
  std::vector<ClaimTemplate> claim_templates;
};

struct DaemonSet {
  static constexpr Kind kKind{"apps/v1", "DaemonSet", "daemonsets"};
  ObjectMeta meta;
  std::string pod_template;
};

struct ReplicationController {
  static constexpr Kind kKind{"v1", "ReplicationController", "replicationcontrollers"};
  ObjectMeta meta;
  LabelSelector selector;
  std::string pod_template;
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
