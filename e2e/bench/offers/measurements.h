#pragma once

// Each of these starts from a testbed that is new or has been Reset.

#include "e2e/bench/offers/testbed.h"

namespace berth::bench::offers {

// From sending an offer, whose Secret exists, until a watch shows its Node as Ready.
struct TimeToReady {
  double median_seconds = 0;
  double slowest_seconds = 0;
};

// One offer after the other.
Result<TimeToReady> MeasureTimeToReady(Testbed& testbed, int offers);

struct IdleCost {
  double share_of_core = 0;
  lab::AuditLog::Writes consumer_writes;
  lab::AuditLog::Writes provider_writes;
};

Result<IdleCost> MeasureIdleCost(Testbed& testbed, int peers, Duration window);

// Berth's peak resident MiB, once all pods are Running both at home and as twins on one peer.
Result<double> MeasureOffloadingMemory(Testbed& testbed, int pods);

}  // namespace berth::bench::offers
