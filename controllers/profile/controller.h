#pragma once

#include <string>

#include "api/codec/scheduler_profile.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"
#include "scheduler/engine.h"

namespace berth::profile {

// Keeps the engine's profiles equal to the SchedulerProfiles on every replica, and their status
// current on the leader.
class ProfileController {
 public:
  // Registers with `manager`, and must outlive its Run.
  ProfileController(kube::Manager& manager, scheduler::Engine& engine, kube::Signal& fed);

 private:
  using Ptr = kube::Informer<api::SchedulerProfile>::Ptr;

  void Load(const Ptr& old, const Ptr& now);
  kube::Task<Result<kube::Requeue>> Reconcile(std::string name);

  kube::Manager& manager_;
  scheduler::Engine& engine_;
  kube::Informer<api::SchedulerProfile>& profiles_;
  kube::Controller controller_;
};

}  // namespace berth::profile
