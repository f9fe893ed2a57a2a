#pragma once

#include <algorithm>
#include <limits>

#include "api/codec/value.h"

namespace berth::cli {

inline constexpr int64_t kMostPodsAtOnce = 1'000'000;
inline constexpr std::string_view kAutoscalerKind = "HorizontalPodAutoscaler";

// How many pods a workload runs side by side. A CronJob counts as one run. Not for a DaemonSet.
inline int64_t PodsAtOnce(codec::Value workload) {
  const std::string_view kind = workload["kind"].View();
  const codec::Value spec = workload["spec"];
  if (kind != "Job" && kind != "CronJob") return spec["replicas"].IntegerIn(0, kMostPodsAtOnce, 1);
  const codec::Value job = kind == "Job" ? spec : spec["jobTemplate"]["spec"];
  return std::min(
      job["parallelism"].IntegerIn(0, kMostPodsAtOnce, 1),
      job["completions"].IntegerIn(0, std::numeric_limits<int32_t>::max(), kMostPodsAtOnce));
}

}  // namespace berth::cli
