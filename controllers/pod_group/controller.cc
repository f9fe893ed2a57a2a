#include "controllers/pod_group/controller.h"

#include <ranges>

#include "api/codec/meta.h"
#include "api/codec/scheduler_profile.h"
#include "controllers/pod_group/status.h"
#include "kube/client/api.h"

namespace berth::pod_group {
namespace {

// A gang's pods change together, and one write does for all of them.
constexpr Duration kPauseForMoreChanges = std::chrono::milliseconds(500);

// A patch, since the status has fields that are not ours. It fails unless `group` is current.
std::string EncodeStatusPatch(const api::ObjectMeta& group, const api::PodGroup::Status& status) {
  return fmt::format(R"({{"metadata": {{"resourceVersion": {}}}, "status": {{"phase": {}, )"
                     R"("running": {}, "succeeded": {}, "failed": {}}}}})",
                     codec::DumpString(group.resource_version), codec::DumpString(status.phase),
                     status.running, status.succeeded, status.failed);
}

}  // namespace

PodGroupController::PodGroupController(kube::Manager& manager,
                                       const std::set<std::string>& scheduler_names)
    : manager_(manager),
      scheduler_names_(scheduler_names),
      groups_(manager.Shared<api::PodGroup>()),
      pods_(manager.client(), {.labels = std::string(api::kPodGroupKey)}),
      controller_(manager.loop(), manager.metrics(), "pod_group", 2,
                  [this](std::string key) { return Reconcile(std::move(key)); }) {
  pods_.OnChange([this](const auto& old, const auto& now) { OnMember(old, now); });
  groups_.OnChange([this](const auto& old, const auto& now) { OnGroup(old, now); });
  manager.Shared<api::SchedulerProfile>().OnChange([this](const auto&, const auto&) {
    for (const std::string& key : members_ | std::views::keys) EnqueueSoon(key);
  });
  manager.AddCache(pods_);
  manager.WhileLeading(controller_.Run());
}

void PodGroupController::OnMember(const MemberPtr& old, const MemberPtr& now) {
  if (old && now && old->group == now->group && old->phase == now->phase) return;
  if (old && !old->group.empty()) {
    const auto group = members_.find(old->group);
    group->second.erase(old->meta.uid);
    if (group->second.empty()) {
      members_.erase(group);
      if (scheduler_names_.contains(old->scheduler_name) && groups_.Find(old->group))
        deserted_.insert(old->group);
    }
    EnqueueSoon(old->group);
  }
  if (now && !now->group.empty()) {
    members_[now->group][now->meta.uid] = now;
    deserted_.erase(now->group);
    EnqueueSoon(now->group);
  }
}

void PodGroupController::OnGroup(const GroupPtr& old, const GroupPtr& now) {
  if (now) return EnqueueSoon(now->meta.Key());
  deserted_.erase(old->meta.Key());
}

void PodGroupController::EnqueueSoon(const std::string& key) {
  if (groups_.Find(key)) controller_.EnqueueAt(key, Now() + kPauseForMoreChanges);
}

kube::Task<Result<kube::Requeue>> PodGroupController::Reconcile(std::string key) {
  const GroupPtr group = groups_.Find(key);
  std::vector<const Member*> members;
  if (const auto* known = api::Find(members_, key)) {
    for (const MemberPtr& it : *known | std::views::values) members.push_back(it.get());
  }
  if (!group || (members.empty() && !deserted_.contains(key))) co_return kube::kDone;
  const auto status = StatusOfGroup(*group, members, scheduler_names_);
  if (!status || *status == group->status) co_return kube::kDone;

  const Result<std::string> reply = co_await manager_.client().Patch(
      {api::PodGroup::kKind, group->meta, "status"}, kube::PatchType::kMerge,
      EncodeStatusPatch(group->meta, *status));
  co_return kube::DoneOrStale(reply).map([] { return kube::kDone; });
}

}  // namespace berth::pod_group
