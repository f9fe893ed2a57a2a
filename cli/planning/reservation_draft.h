#pragma once

#include <string>

#include "api/additions.h"
#include "api/codec/value.h"
#include "cli/planning/reserve_options.h"

namespace berth::cli {

// What is known of the workload beyond its own object.
struct Circumstances {
  api::Additions additions;
  bool is_adopted = false;  // Another Reservation has its pods.
};

// How many more of the workload's pods the options ask room for.
int64_t PodsAskedFor(codec::Value workload, const ReserveOptions& options);

// The JSON of a Reservation that is like the workload, whose next pod is `its_pod`. A pod has no
// template to follow, so its size and placement are copied. An error lists all that the webhook
// would refuse.
Result<std::string> DraftReservation(codec::Value workload, codec::Value its_pod,
                                     const Circumstances& circumstances,
                                     const ReserveOptions& options);

// The same for slots of `options.resources`, whose owners have its name as their placeholder.
Result<std::string> DraftReservationOfSize(const std::string& ns, const ReserveOptions& options);

}  // namespace berth::cli
