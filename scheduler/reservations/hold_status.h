#pragma once

#include <optional>

#include "scheduler/reservations/hold.h"

namespace berth::scheduler {

// What the hold's status should say now. Conditions keep their times from the stored one.
api::Reservation::Status StatusOf(const Hold& hold, const std::optional<Hold::Problem>& exposure,
                                  Time now);

// Whether `status` is worth a write over `stored`. That nodes which don't help have come or gone is
// not, or each of them would rewrite every Reservation that waits.
bool IsNews(const api::Reservation::Status& status, const api::Reservation::Status& stored);

}  // namespace berth::scheduler
