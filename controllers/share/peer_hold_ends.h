#pragma once

#include <optional>
#include <vector>

#include "api/capacity_share.h"
#include "api/reservation.h"

namespace berth::share {

// When a Reservation that a consumer keeps here is to be deleted: once that consumer stops renewing
// it, and at the latest with the offer. Nothing if it is not a consumer's.
std::optional<Time> EndOfPeerHold(const api::Reservation& reservation,
                                  const std::vector<const api::CapacityShare*>& shares);

}  // namespace berth::share
