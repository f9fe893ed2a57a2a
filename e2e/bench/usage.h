#pragma once

#include <sys/types.h>

#include "base/result.h"

namespace berth::bench {

// What a running process has used since it started, in all of its threads.
struct Usage {
  double cpu_seconds = 0;
  double peak_resident_mib = 0;
};

Result<Usage> UsageOf(pid_t pid);

}  // namespace berth::bench
