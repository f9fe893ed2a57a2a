#pragma once

#include "e2e/bench/admin.h"

namespace berth::bench {

// Runs Berth, with shields on, until it has said yes to that many bookings of GPUs and all their
// shields run. So do all other pods that have a node by then.
Result<> BookTheComingWeek(const lab::ControlPlane& plane, Admin& admin, int bookings);

}  // namespace berth::bench
