#pragma once

#include <string>

#include "api/codec/value.h"
#include "cli/planning/reserve.h"

namespace berth::cli {

// The JSON of a Reservation with the size and placement of `its_pod`, which the workload's pods
// own. An error lists all that the webhook would refuse.
Result<std::string> DraftReservation(codec::Value workload, codec::Value its_pod,
                                     const ReserveOptions& options);

}  // namespace berth::cli
