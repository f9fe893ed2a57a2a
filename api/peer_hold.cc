#include "api/peer_hold.h"

#include <algorithm>

#include <fmt/core.h>

#include "api/offloading.h"
#include "api/time.h"

namespace berth::api {

std::string DigestOfTerms(const Resources& size,
                          const std::optional<Reservation::Booking>& booking) {
  if (!booking) return Digest(size.ToString());
  const Reservation::Booking::Terms& terms = booking->terms;
  return Digest(fmt::format("{} {} {} {}", size.ToString(), FormatTime(terms.start),
                            terms.end ? FormatTime(*terms.end) : "",
                            terms.at_end == Reservation::AtEnd::kEvict));
}

Resources IdleOn(const Reservation::Status& status, const std::string& node) {
  const auto answer = std::ranges::find(status.peers, node, &Reservation::PeerAnswer::node);
  int64_t granted = answer != status.peers.end() ? answer->granted : 0;
  Resources idle;
  for (size_t i = 0; i < status.slots.size(); ++i) {
    const Reservation::Slot& slot = status.slots[i];
    if (slot.node != node || granted-- <= 0 || !slot.pod_uid.empty()) continue;
    idle += i < status.usage.size() ? slot.size.Without(status.usage[i].claimed) : slot.size;
  }
  return WithoutBandwidth(std::move(idle));
}

}  // namespace berth::api
