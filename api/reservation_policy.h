#pragma once

#include <cstdint>
#include <optional>

#include "api/meta.h"
#include "api/selector.h"

namespace berth::api {

// Caps on the Reservations of each namespace that it selects. Of several, all apply.
struct ReservationPolicy {
  static constexpr Kind kKind{"berth.dev/v1alpha1", "ReservationPolicy", "reservationpolicies",
                              false};

  ObjectMeta meta;
  LabelSelector namespaces;
  NameMap<int64_t> max_held;  // In the units of Resources, but here a zero forbids.
  std::optional<Duration> max_lifetime;
  std::optional<int64_t> max_priority;
};

}  // namespace berth::api
