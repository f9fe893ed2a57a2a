#pragma once

// A Reservation's slots on a virtual node stand for a Reservation in the twins' namespace at that
// peer. The scheduler stores where its slots are, the node's kubelet asks the peer for as many, and
// the answer comes back in status.peers.

#include <string>
#include <string_view>

#include "api/reservation.h"

namespace berth::api {

// Labels the peer's Reservation, and the twins that may claim it.
inline constexpr std::string_view kPeerHoldLabel = "berth.dev/hold";

// An annotation that the consumer keeps moving. The provider deletes the Reservation at that time.
inline constexpr std::string_view kHeldUntilKey = "berth.dev/held-until";

// All that an answer depends on but the number of slots.
std::string DigestOfTerms(const Resources& size,
                          const std::optional<Reservation::Booking>& booking);

// What no pod uses of the room that the peer behind the node has granted.
Resources IdleOn(const Reservation::Status& status, const std::string& node);

}  // namespace berth::api
