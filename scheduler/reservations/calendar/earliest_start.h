#pragma once

#include <vector>

#include "scheduler/framework/profile.h"
#include "scheduler/reservations/calendar/calendar.h"

namespace berth::scheduler {

// The first few times at which the nodes that suit `outlook.planned` come to have room for all its
// slots, for `length` or for ever. Each is within one of `allowed`, and after the outlook's window
// opens. It goes by sums of resources alone, so the plugins have the last word.
std::vector<Time> LikelyStarts(Cluster& cluster, const Profile& profile, const Outlook& outlook,
                               std::optional<Duration> length, const std::vector<Window>& allowed);

}  // namespace berth::scheduler
