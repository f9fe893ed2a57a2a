#pragma once

#include <string>

#include "base/result.h"

namespace berth::bench {

struct Handovers {
  int owners = 30;
  std::string cpu =
      "60m";  // Of each. Together they must fill the cluster, so that the rival waits.
  bool at_once = false;
  int berth_pid = 0;  // If its CPU time is wanted.
};

// Times owners from their creation to their binding, in the cluster of $KUBECONFIG, where Berth
// runs. It prints the result, and fails if the stock scheduler's rival pod gets in.
Result<> TimeHandovers(const Handovers& handovers);

}  // namespace berth::bench
