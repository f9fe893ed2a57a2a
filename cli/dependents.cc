#include "cli/dependents.h"

#include <algorithm>
#include <array>
#include <set>

#include "api/codec/meta.h"
#include "api/pod.h"
#include "api/scheduler_profile.h"
#include "api/shield_pod.h"
#include "api/workload.h"

namespace berth::cli {
namespace {

constexpr std::array kKindsWithPods = {
    api::Deployment::kKind,
    api::StatefulSet::kKind,
    api::Kind{"apps/v1", "DaemonSet", "daemonsets"},
    api::ReplicaSet::kKind,
    api::Kind{"batch/v1", "CronJob", "cronjobs"},
    api::Job::kKind,
    api::Pod::kKind,
};

std::string SchedulerNameOf(codec::Value object) {
  codec::Value spec = object["spec"];
  if (spec["jobTemplate"]) spec = spec["jobTemplate"]["spec"];
  if (spec["template"]) spec = spec["template"]["spec"];
  return spec["schedulerName"].String();
}

// Then its owner stands for it. What other controllers own is listed itself.
bool HasListedOwner(const api::ObjectMeta& meta) {
  return meta.controller && std::ranges::find(kKindsWithPods, meta.controller->kind,
                                              &api::Kind::name) != kKindsWithPods.end();
}

}  // namespace

Result<std::vector<std::string>> FindDependents(Remover& cluster) {
  std::set<std::string> schedulers = {"berth"};
  Result<> listed = cluster.ForEach({api::SchedulerProfile::kKind}, [&](codec::Value profile) {
    schedulers.insert(profile["metadata"]["name"].String());
  });

  std::vector<std::string> dependents;
  for (const api::Kind& kind : kKindsWithPods) {
    if (!listed) break;
    listed = cluster.ForEach({kind}, [&](codec::Value object) {
      const std::string scheduler = SchedulerNameOf(object);
      if (!schedulers.contains(scheduler)) return;
      const api::ObjectMeta meta = codec::DecodeMeta(object["metadata"]);
      // Admission may have handed Berth a pod whose owner doesn't name it.
      const bool is_pending = kind.name == api::Pod::kKind.name && !object["spec"]["nodeName"];
      if (HasListedOwner(meta) &&
          (!is_pending || meta.labels.contains(api::ShieldPod::kShieldLabel)))
        return;
      dependents.push_back(
          fmt::format("{} {} (schedulerName: {})", kind.name, meta.Key(), scheduler));
    });
  }
  if (!listed) return Fail(listed.error());
  return dependents;
}

}  // namespace berth::cli
