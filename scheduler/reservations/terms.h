#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/reservation.h"
#include "scheduler/ledger/catalog.h"

namespace berth::scheduler {

// What a Reservation's PriorityClass grants it, and its namespace's policies allow.
struct Terms {
  static Terms Of(const api::Reservation& reservation, const Catalog& catalog);

  // If a namespace that holds `total` passes a cap on one of the resources in `size`, says which.
  std::optional<std::string> CapPassedBy(const api::Resources& total,
                                         const api::Resources& size) const;

  int64_t priority = 0;
  bool may_preempt = false;
  std::optional<Duration> max_lifetime;
  std::vector<std::shared_ptr<const api::ReservationPolicy>> caps;  // Those with maxHeld.

  bool operator==(const Terms&) const = default;
};

}  // namespace berth::scheduler
