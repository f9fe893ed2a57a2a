#pragma once

#include <string>

#include "api/codec/value.h"
#include "cli/planning/reserve.h"

namespace berth::cli {

// The JSON of a Reservation with the size and placement of a workload's pods, which own it. An
// error lists all that the webhook would refuse.
Result<std::string> DraftReservation(codec::Value workload, const ReserveOptions& options);

}  // namespace berth::cli
