#pragma once

#include <map>
#include <set>
#include <string>

#include "api/codec/gang.h"
#include "controllers/pod_group/member.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"

namespace berth::pod_group {

// Writes the status of scheduler-plugins' PodGroups whose pods Berth schedules.
class PodGroupController {
 public:
  // Registers with `manager`, and must outlive its Run. `scheduler_names` are those of Berth's
  // profiles, kept up to date by the caller.
  PodGroupController(kube::Manager& manager, const std::set<std::string>& scheduler_names);

 private:
  using MemberPtr = kube::Informer<Member>::Ptr;
  using GroupPtr = kube::Informer<api::PodGroup>::Ptr;

  void OnMember(const MemberPtr& old, const MemberPtr& now);
  void OnGroup(const GroupPtr& old, const GroupPtr& now);
  void EnqueueSoon(const std::string& key);
  kube::Task<Result<kube::Requeue>> Reconcile(std::string key);

  kube::Manager& manager_;
  const std::set<std::string>& scheduler_names_;
  kube::Informer<api::PodGroup>& groups_;
  kube::Informer<Member> pods_;
  std::map<std::string, std::map<std::string, MemberPtr>> members_;  // By group, then by UID.
  // Keys of groups whose last pod to go was ours. No other group without pods is known to be.
  std::set<std::string> deserted_;
  kube::Controller controller_;
};

}  // namespace berth::pod_group
