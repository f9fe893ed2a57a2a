#pragma once

#include "api/scheduler_profile.h"
#include "scheduler/framework/profile.h"

namespace berth::profile {

struct ProfilePlan {
  scheduler::ProfilePtr running;  // Null if no spec has ever been good.
  api::SchedulerProfile::Status status;
};

// What to run for a SchedulerProfile, and what to say about it. A spec with an error leaves the
// last good one running.
ProfilePlan PlanProfile(const api::SchedulerProfile& profile, Time now);

// The status of one whose name a profile from --config has.
api::SchedulerProfile::Status OverriddenStatus(const api::SchedulerProfile& profile, Time now);

}  // namespace berth::profile
