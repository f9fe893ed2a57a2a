#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/reservation.h"
#include "api/reservation_policy.h"
#include "scheduler/ledger/catalog.h"

namespace berth::scheduler {

// What a Reservation's PriorityClass grants it, and its namespace's policies and quotas allow.
struct Terms {
  static Terms Of(const api::Reservation& reservation, const Catalog& catalog);

  // Whether a policy's maxHeld names the resource.
  bool Caps(std::string_view resource) const;

  // Whether a namespace that holds `total` passes a cap on one of the resources in `size`.
  bool PassesACap(const api::Resources& total, const api::Resources& size) const;

  int64_t priority = 0;
  bool may_preempt = false;
  std::string priority_class;  // The one that quotas count its slots under.
  std::string class_refusal;   // Why it doesn't get the class that it names, if that exists.
  std::optional<Duration> max_lifetime;
  std::vector<std::shared_ptr<const api::ReservationPolicy>> caps;  // Those with maxHeld.

  bool operator==(const Terms&) const = default;
};

}  // namespace berth::scheduler
