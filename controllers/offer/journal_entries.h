#pragma once

#include "api/offer.h"
#include "journal/sink.h"

namespace berth::offer {

// Tells the journal of a change to a stored offer. `old` is null if it is new, and `now` if it has
// gone. A refresh, which changes only the size and the expiry, is not recorded.
void RecordInJournal(const api::Offer* old, const api::Offer* now, journal::Sink& sink);

}  // namespace berth::offer
