#include "controllers/profile/plan.h"

#include "scheduler/config/profile_decoder.h"

namespace berth::profile {

ProfilePlan PlanProfile(const api::SchedulerProfile& profile, Time now) {
  const std::string& name = profile.meta.name;
  ProfilePlan plan{.status = profile.status};
  api::Condition ready{.type = "Ready", .observed_generation = profile.meta.generation};

  if (const Result<scheduler::ProfilePtr> parsed = scheduler::ParseProfile(name, profile.spec)) {
    plan.running = *parsed;
    plan.status.running_spec = profile.spec;
    ready.status = "True";
    ready.reason = "Running";
    ready.message = "Pods with schedulerName " + name + " are scheduled with this spec";
  } else {
    plan.running = scheduler::ParseProfile(name, profile.status.running_spec).value_or(nullptr);
    ready.status = "False";
    ready.reason = "InvalidSpec";
    ready.message = parsed.error().message + (plan.running ? "; the last good spec is in use" : "");
  }
  plan.status.observed_generation = profile.meta.generation;
  api::SetCondition(plan.status.conditions, std::move(ready), now);
  return plan;
}

api::SchedulerProfile::Status OverriddenStatus(const api::SchedulerProfile& profile, Time now) {
  api::SchedulerProfile::Status status = profile.status;
  status.observed_generation = profile.meta.generation;
  api::SetCondition(status.conditions,
                    {.type = "Ready",
                     .status = "False",
                     .reason = "OverriddenByConfig",
                     .message = "The profile of this name in Berth's --config file runs instead",
                     .observed_generation = profile.meta.generation},
                    now);
  return status;
}

}  // namespace berth::profile
