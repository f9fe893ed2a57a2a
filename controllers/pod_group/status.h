#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "api/gang.h"
#include "controllers/pod_group/member.h"

namespace berth::pod_group {

// What the PodGroup's status should be. Nothing if one of its pods has a scheduler that is not
// among `ours`, as the status is then for that one to write.
std::optional<api::PodGroup::Status> StatusOfGroup(const api::PodGroup& group,
                                                   const std::vector<const Member*>& members,
                                                   const std::set<std::string>& ours);

}  // namespace berth::pod_group
