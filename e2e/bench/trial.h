#pragma once

#include <filesystem>

#include "base/result.h"
#include "e2e/bench/workload.h"

namespace berth::bench {

struct Measurement {
  double pods = 0;
  double events = 0;               // Pods that have their Scheduled Event.
  double pods_per_second = 0;      // From the first binding to the last Event.
  double bindings_per_second = 0;  // To the last binding.

  // Only where pods arrive. Both count from sending the request that creates a pod.
  double p99_ms = 0;           // To its binding.
  double seconds_to_last = 0;  // To the last Event.

  // Only of schedulers. Their use counts from their start until their Events are written, since
  // putting work off doesn't save it.
  double cpu_ms_per_pod = 0;
  double peak_mib = 0;

  double guard_reviews = 0;
};

// Saves a cluster with Berth installed and the workload stored to the new folder `saved`.
Result<> PrepareTrials(const Workload& workload, Size size, const std::filesystem::path& saved);

// Starts a fresh control plane on a copy of `saved`, and then the contender. Fails unless every pod
// gets bound.
Result<Measurement> RunTrial(Contender contender, const Workload& workload, Size size,
                             const std::filesystem::path& saved);

}  // namespace berth::bench
