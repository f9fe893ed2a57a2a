#pragma once

// How a ProvisioningRequest is spelt as a group of Reservations, its members.

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "api/codec/pod_template.h"
#include "api/provisioning_request.h"
#include "api/reservation.h"
#include "api/workload.h"

namespace berth::provisioning {

// A member is known by these, and not by its owner reference, which `--cascade=orphan` removes. The
// name is an annotation, since it may be too long for a label.
inline constexpr std::string_view kRequestNameKey = "berth.dev/provisioning-request";
inline constexpr std::string_view kRequestUidLabel = "berth.dev/provisioning-request-uid";

// The key of the request that the Reservation was made for. Empty if there is none.
std::string RequestKeyOf(const api::ObjectMeta& reservation);

// What the pods of the request's namespace are made from.
struct Templates {
  std::function<std::shared_ptr<const api::PodTemplate>(const std::string& name)> find;
  codec::PodContext context;
};

// A pod set, or as much of one as a Reservation can take.
struct Member {
  std::string name;
  size_t pod_set = 0;
  int64_t count = 0;
};

// Fails if they are too many for a group.
Result<std::vector<Member>> MembersOf(const api::ProvisioningRequest& request);

// The pod that a pod set's template gives. A failure may pass, as the template or its RuntimeClass
// may be yet to come.
Result<api::Pod> PodOf(const api::ProvisioningRequest& request, size_t pod_set,
                       const Templates& templates);

// Fails if such a pod could never claim a slot.
Result<> CheckCanClaim(const api::Pod& pod);

api::Reservation ReservationFor(const api::ProvisioningRequest& request, const Member& member,
                                int64_t group_size, const api::Pod& pod, Duration patience);

}  // namespace berth::provisioning
