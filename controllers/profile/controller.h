#pragma once

#include <set>
#include <string>

#include "api/codec/scheduler_profile.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"
#include "scheduler/driver/driver.h"

namespace berth::profile {

// Keeps the engine's profiles equal to the SchedulerProfiles on every replica, and their status
// current on the leader.
class ProfileController {
 public:
  // Registers with `manager`, and must outlive its Run. It leaves the profiles named in
  // `from_config` as they are in the engine.
  ProfileController(kube::Manager& manager, scheduler::Driver& driver,
                    std::set<std::string> from_config);

 private:
  using Ptr = kube::Informer<api::SchedulerProfile>::Ptr;

  void Load(const Ptr& old, const Ptr& now);
  kube::Task<Result<kube::Requeue>> Reconcile(std::string name);

  kube::Manager& manager_;
  scheduler::Engine& engine_;
  std::set<std::string> from_config_;
  kube::Informer<api::SchedulerProfile>& profiles_;
  kube::Controller controller_;
};

}  // namespace berth::profile
