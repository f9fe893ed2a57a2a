#pragma once

#include <optional>
#include <vector>

#include "api/reservation.h"
#include "scheduler/framework/profile.h"

namespace berth::scheduler {

// The next pod of the workload that a Reservation is `like`.
struct Likeness {
  api::Pod pod;  // It has no name, and so lacks the claims that are named after it.
  std::vector<api::ClaimTemplate> claims;
  std::optional<int64_t> first_ordinal;  // Of a StatefulSet, whose pods' names are known.
  api::Additions additions;
  std::string additions_from;  // The UID of a pod.
  ProfilePtr profile;          // Null unless Berth schedules the pod.
};

// The spec of a Reservation that has `like`, with all that it leaves out filled in. Without a
// `likeness` that comes from the status, which has enough to keep the slots as they are.
api::Reservation::Spec SpecWithDefaults(api::Reservation::Spec spec,
                                        const api::Reservation::Status& status,
                                        const Likeness* likeness);

}  // namespace berth::scheduler
