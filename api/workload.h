#pragma once

#include "api/meta.h"

namespace berth::api {

// Controllers of pods that may have a controller themselves: a Deployment or a CronJob.

struct ReplicaSet {
  static constexpr Kind kKind{"apps/v1", "ReplicaSet", "replicasets"};
  ObjectMeta meta;
};

struct Job {
  static constexpr Kind kKind{"batch/v1", "Job", "jobs"};
  ObjectMeta meta;
};

}  // namespace berth::api
