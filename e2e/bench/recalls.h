#pragma once

#include <string>

#include "base/result.h"

namespace berth::bench {

struct Recalls {
  int owners = 30;
  int grace_seconds = 3;
};

// Times owners from their creation until they run, in the cluster of $KUBECONFIG, where Berth runs
// beside a real kubelet. Each finds its slot lent to a pod that ignores SIGTERM. It prints the
// result, and fails if the stock scheduler's rival pod gets in.
Result<> TimeRecalls(const Recalls& recalls, const std::string& cpu);

}  // namespace berth::bench
