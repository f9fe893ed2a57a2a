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

// The class that a pod gets if it names none, of pointers to all. Null if there is none.
const api::PriorityClass* DefaultClassAmong(const auto& classes) {
  const api::PriorityClass* lowest = nullptr;
  for (const auto& it : classes) {
    if (it->is_default && (lowest == nullptr || it->value < lowest->value)) lowest = it.get();
  }
  return lowest;
}

// Whether the API server was last found to give pods api::TolerationsForResources.
bool DoPodsTolerateTheirResources(const api::PriorityClass* shields_class);

// What a Reservation's PriorityClass grants it, and its namespace's policies and quotas allow.
struct Terms {
  // `spec` is the Reservation's, with its defaults.
  static Terms Of(const api::Reservation& reservation, const api::Reservation::Spec& spec,
                  const Catalog& catalog);

  // Whether a policy's maxHeld names the resource.
  bool Caps(std::string_view resource) const;

  // Whether a namespace that holds `total` passes a cap on one of the resources in `size`.
  bool PassesACap(const api::Resources& total, const api::Resources& size) const;

  bool NeverYields() const { return keeps_a_pods_room || is_booked; }
  bool IsOutrankedBy(const api::Pod& pod) const {
    return !NeverYields() && pod.spec->priority > priority;
  }

  int64_t priority = 0;
  bool may_preempt = false;
  // A hold on delete ranks above all, but only while it keeps what its pod had: not once it has
  // been edited, or has gone without its slot.
  bool keeps_a_pods_room = false;
  bool is_booked = false;
  bool may_offload = false;                 // It asks to, and its namespace opts in.
  bool tolerates_its_resources = false;     // As the API server has every pod do.
  std::vector<api::QuotaTraits> counts_as;  // A quota that counts any such pod counts its slots.
  std::string class_refusal;  // Why it doesn't get the class that it names, if that exists.
  std::optional<Duration> max_lifetime;
  std::vector<std::shared_ptr<const api::ReservationPolicy>> caps;  // Those with maxHeld.

  bool operator==(const Terms&) const = default;
};

}  // namespace berth::scheduler
