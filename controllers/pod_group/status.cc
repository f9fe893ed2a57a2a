#include "controllers/pod_group/status.h"

#include <algorithm>

namespace berth::pod_group {
namespace {

// The phases mean what they do in scheduler-plugins, whose controller may be writing them too.
std::string PhaseByCounts(const api::PodGroup::Status& counts, int64_t pods, int64_t needed) {
  const int64_t sound = counts.running + counts.succeeded;
  if (pods < needed) return "Pending";
  if (counts.succeeded >= needed) return "Finished";
  if (counts.failed > 0 && sound + counts.failed >= needed) return "Failed";
  return sound >= needed ? "Running" : "Scheduling";
}

}  // namespace

std::optional<api::PodGroup::Status> StatusOfGroup(const api::PodGroup& group,
                                                   const std::vector<const Member*>& members,
                                                   const std::set<std::string>& ours) {
  if (!std::ranges::all_of(members, [&](auto* it) { return ours.contains(it->scheduler_name); }))
    return std::nullopt;
  const auto count = [&](Member::Phase phase) {
    return std::ranges::count(members, phase, &Member::phase);
  };
  api::PodGroup::Status status{.running = count(Member::Phase::kRunning),
                               .succeeded = count(Member::Phase::kSucceeded),
                               .failed = count(Member::Phase::kFailed)};
  const api::PodGroup::Status& before = group.status;
  if (before.phase != "Finished" && before.phase != "Failed") {
    status.phase = PhaseByCounts(status, std::ssize(members), group.terms.min_member);
    return status;
  }
  // The outcome stays on record when the pods are cleared away.
  status.phase = before.phase;
  status.succeeded = std::max(status.succeeded, before.succeeded);
  status.failed = std::max(status.failed, before.failed);
  return status;
}

}  // namespace berth::pod_group
