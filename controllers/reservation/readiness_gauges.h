#pragma once

#include "api/reservation.h"
#include "kube/runtime/metrics.h"

namespace berth::reservation {

// Has the series that say whether a Reservation is Ready, and how many slots it lacks, follow a
// change of the stored object. Either version may be null. One that has ended has no series.
void ShowReadiness(const api::Reservation* old, const api::Reservation* now,
                   kube::Metrics& metrics);

}  // namespace berth::reservation
