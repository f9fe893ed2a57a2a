#pragma once

#include "api/reservation.h"
#include "journal/sink.h"

namespace berth::reservation {

// Tells the journal of a change to a stored Reservation. `old` is null if it is new, and `now` if
// it has gone.
void RecordInJournal(const api::Reservation* old, const api::Reservation* now, journal::Sink& sink);

}  // namespace berth::reservation
