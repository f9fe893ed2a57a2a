#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "api/pod.h"
#include "api/reservation.h"
#include "base/result.h"

// What must be true of gangs and groups once a chaos run has come to rest.
namespace berth::chaos {

// No gang waits, whole or in part, beside the room that it needs, and none has Reservations that
// it doesn't need. `pod_groups` has the gang's key for each PodGroup that exists.
Result<> CheckGangs(const std::vector<api::Pod>& pods,
                    const std::vector<api::Reservation>& reservations,
                    const std::set<std::string>& pod_groups,
                    const std::map<std::string, int64_t>& free_millicores);

// Each group holds all its slots or none.
Result<> CheckGroups(const std::vector<api::Reservation>& reservations);

}  // namespace berth::chaos
