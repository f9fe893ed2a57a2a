#pragma once

#include <optional>

#include "scheduler/reservations/hold.h"

namespace berth::scheduler {

// What the hold's status should say now. Conditions keep their times from the stored one.
api::Reservation::Status StatusOf(const Hold& hold, const std::optional<Hold::Problem>& exposure,
                                  Time now);

}  // namespace berth::scheduler
