#pragma once

#include <string>
#include <vector>

#include "cli/explain/explanation.h"

namespace berth::cli {

// A workload and its pods, from what its own namespace shows.
struct WorkloadSurvey {
  struct Waiter {
    api::Pod pod;
    std::string json;
  };

  std::string kind;
  api::ObjectMeta meta;
  api::Conditions conditions;
  api::ObjectMeta next_pod;  // By the template.
  bool is_suspended = false;

  int64_t wanted = 0;  // Pods that should exist now.
  std::vector<api::ObjectMeta> running;
  std::vector<Waiter> starting;  // They have a node.
  std::vector<Waiter> waiting;   // For a node.
  std::string refusal;           // Why its controller can't create the rest, if it says.
};

Result<WorkloadSurvey> SurveyWorkload(Cluster& cluster, std::string_view kind, codec::Value object);

// `input` is null if the cluster may not be listed.
Explanation ExplainWorkload(const WorkloadSurvey& survey, const Snapshot& visible,
                            const SimulationInput* input);

}  // namespace berth::cli
