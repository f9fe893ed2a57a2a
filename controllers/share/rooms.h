#pragma once

#include "api/offer_terms.h"

namespace berth::share {

// Sums up the rooms of single nodes in a list that an offer can carry. It errs on the side of not
// sending a pod: a room that is left out counts as a smaller one that is listed, or not at all.
api::Rooms Summarize(const api::Rooms& rooms);

}  // namespace berth::share
