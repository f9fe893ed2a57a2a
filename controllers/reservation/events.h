#pragma once

#include <vector>

#include "api/reservation.h"
#include "kube/runtime/event.h"

namespace berth::reservation {

// The Events that a change of a Reservation's status deserves.
std::vector<kube::Event> EventsOf(const api::Reservation::Status& before,
                                  const api::Reservation::Status& after);

}  // namespace berth::reservation
