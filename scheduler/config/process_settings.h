#pragma once

#include <array>
#include <string_view>

#include "api/codec/value.h"

namespace berth::scheduler {

// The fields of a KubeSchedulerConfiguration that are about kube-scheduler's process rather than
// its decisions. Berth is more than a scheduler, so its flags decide these.
inline constexpr std::array<std::string_view, 6> kProcessSettings = {
    "clientConnection", "delayCacheUntilActive", "enableContentionProfiling",
    "enableProfiling",  "leaderElection",        "parallelism"};

// Checks them by kube-scheduler's rules, so that a file is good for both or neither, and warns that
// they are ignored.
void CheckProcessSettings(codec::Value configuration);

}  // namespace berth::scheduler
