#pragma once

#include "e2e/bench/holds.h"

namespace berth::bench {

// Prints how much Berth writes at rest. Then it restarts kube-scheduler and ends the pods that the
// gathering slots wait for, and fails if a pod of that scheduler gets any of their room.
Result<> MeasureIdleness(HoldingCluster::Size size);

}  // namespace berth::bench
