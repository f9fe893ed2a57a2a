#include "controllers/profile/controller.h"

#include "controllers/profile/plan.h"
#include "kube/client/api.h"

namespace berth::profile {

ProfileController::ProfileController(kube::Manager& manager, scheduler::Driver& driver,
                                     std::set<std::string> from_config)
    : manager_(manager),
      engine_(driver.engine()),
      from_config_(std::move(from_config)),
      profiles_(manager.Shared<api::SchedulerProfile>()),
      controller_(manager.loop(), manager.metrics(), "profile", 1,
                  [this](std::string name) { return Reconcile(std::move(name)); }) {
  profiles_.OnChange([this, &driver](const Ptr& old, const Ptr& now) {
    Load(old, now);
    driver.Wake();
  });
  manager.WhileLeading(controller_.Run());
}

void ProfileController::Load(const Ptr& old, const Ptr& now) {
  const std::string& name = (now ? now : old)->meta.name;
  if (now) controller_.Enqueue(name);
  if (from_config_.contains(name)) return;
  if (!now) {
    engine_.RemoveProfile(name, Now());
    return;
  }
  if (old && old->spec == now->spec && old->status.running_spec == now->status.running_spec) return;
  if (scheduler::ProfilePtr running = PlanProfile(*now, Now()).running) {
    engine_.Apply(std::move(running), Now());
  }
}

kube::Task<Result<kube::Requeue>> ProfileController::Reconcile(std::string name) {
  const Ptr profile = profiles_.Find(name);
  if (!profile) co_return kube::kDone;
  const api::SchedulerProfile::Status status = from_config_.contains(name)
                                                   ? OverriddenStatus(*profile, Now())
                                                   : PlanProfile(*profile, Now()).status;
  if (status == profile->status) co_return kube::kDone;

  const auto reply = co_await kube::Api<api::SchedulerProfile>(manager_.client())
                         .UpdateStatus(profile->meta, status);
  if (!reply && kube::IsStale(reply.error())) co_return kube::kDone;
  if (!reply) co_return Fail(reply.error());

  const api::Condition& ready = *api::FindCondition(status.conditions, "Ready");
  manager_.events().Record(
      api::SchedulerProfile::kKind, profile->meta,
      {.type = ready.IsTrue() ? kube::Event::Type::kNormal : kube::Event::Type::kWarning,
       .reason = ready.reason,
       .action = "Loading",
       .note = ready.message});
  co_return kube::kDone;
}

}  // namespace berth::profile
