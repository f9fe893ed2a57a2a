#pragma once

#include <cstdint>
#include <string>

#include "api/condition.h"
#include "api/meta.h"

namespace berth::api {

struct SchedulerProfile {
  static constexpr Kind kKind{"berth.dev/v1alpha1", "SchedulerProfile", "schedulerprofiles", false};

  struct Status {
    int64_t observed_generation = 0;
    Conditions conditions;
    std::string running_spec;  // The last good spec as JSON, so that it outlives a restart.

    bool operator==(const Status&) const = default;
  };

  ObjectMeta meta;
  std::string spec;  // As JSON: only scheduler/config knows the plugins and their args.
  Status status;
};

}  // namespace berth::api
