#pragma once

#include <cstdint>

#include "base/result.h"
#include "e2e/bench/usage.h"
#include "e2e/bench/workload.h"

namespace berth::bench {

enum class Contender { kBerth, kKubeScheduler };

struct Measurement {
  double pods_per_second = 0;  // From the first binding to the last.
  double total_seconds = 0;    // From starting the scheduler to the last binding.
  int64_t events = 0;
  Usage usage;  // Until its Events are written, since putting work off doesn't save it.
};

// Starts a fresh control plane, creates the workload, and only then starts the scheduler. Fails
// unless every pod gets bound.
Result<Measurement> RunTrial(Contender contender, const Workload& workload);

}  // namespace berth::bench
