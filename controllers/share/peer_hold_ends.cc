#include "controllers/share/peer_hold_ends.h"

#include <algorithm>

#include "api/offloading.h"
#include "api/peer_hold.h"
#include "api/time.h"

namespace berth::share {

std::optional<Time> EndOfPeerHold(const api::Reservation& reservation,
                                  const std::vector<const api::CapacityShare*>& shares) {
  const api::ObjectMeta& meta = reservation.meta;
  const bool is_among_twins = std::ranges::any_of(
      shares, [&](const api::CapacityShare* it) { return it->spec.ns == meta.ns; });
  if (!meta.labels.contains(api::kOriginLabel) ||
      !(is_among_twins || meta.annotations.contains(api::kHeldUntilKey)))
    return std::nullopt;
  Time offer_ends;
  for (const api::CapacityShare* it : shares) {
    if (it->spec.ns == meta.ns && it->TakesHolds() && !it->meta.deleted &&
        it->status.verdict != api::Offer::Phase::kRefused)
      offer_ends =
          std::max(offer_ends, it->status.expires_at.value_or(it->meta.created + it->spec.ttl));
  }
  return std::min(offer_ends,
                  api::ParseTime(api::Get(meta.annotations, api::kHeldUntilKey)).value_or(Time()));
}

}  // namespace berth::share
