#pragma once

#include <optional>
#include <vector>

#include "controllers/provisioning/members.h"

namespace berth::provisioning {

// How long room stays held after Provisioned. Kueue gives a job's pods as long to become ready.
inline constexpr Duration kBookingTime = std::chrono::minutes(30);

// What a ProvisioningRequest needs done now.
struct RequestPlan {
  std::vector<api::ObjectMeta> to_delete;
  std::vector<api::Reservation> to_create;
  api::Conditions conditions;
  std::optional<Time> next_look;
  bool awaits_templates = false;  // Look again when a PodTemplate or a RuntimeClass comes.
};

// `made` are the Reservations whose RequestKeyOf is the request's key, those of earlier requests of
// that name included. `request` is null if there is none.
//
// A request's own Reservations are deleted only once its stored conditions say why. So a plan from
// a stale copy, whose conditions will conflict, can't undo a Provisioned that it hasn't seen.
RequestPlan PlanRequest(const api::ProvisioningRequest* request,
                        const std::vector<const api::Reservation*>& made,
                        const Templates& templates, Time now);

// Null unless the condition is there and true.
const api::Condition* FindTrue(const api::Conditions& conditions, std::string_view type);

}  // namespace berth::provisioning
