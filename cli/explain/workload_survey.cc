#include "cli/explain/workload_survey.h"

#include <algorithm>
#include <set>

#include "api/codec/meta.h"
#include "api/codec/pod.h"
#include "cli/explain/events.h"

namespace berth::cli {
namespace {

int64_t PodsWantedByJob(codec::Value job) {
  const codec::Value spec = job["spec"];
  const api::Conditions conditions = codec::DecodeConditions(job["status"]["conditions"]);
  const bool is_over = std::ranges::any_of(conditions, [](const api::Condition& it) {
    return it.IsTrue() && (it.type == "Complete" || it.type == "Failed");
  });
  if (is_over || spec["suspend"].Bool()) return 0;
  const int64_t at_once = spec["parallelism"].Integer(1);
  const int64_t succeeded = job["status"]["succeeded"].Integer();
  // Without completions, the first success ends the making of pods.
  if (!spec["completions"]) return succeeded > 0 ? job["status"]["active"].Integer() : at_once;
  return std::min(at_once, std::max<int64_t>(spec["completions"].Integer() - succeeded, 0));
}

int64_t PodsWantedBy(std::string_view kind, codec::Value object) {
  if (kind == "CronJob") return 0;  // Its Jobs add theirs.
  if (kind == "Job") return PodsWantedByJob(object);
  if (kind == "DaemonSet") return object["status"]["desiredNumberScheduled"].Integer();
  return object["spec"]["replicas"].Integer(1);
}

// The workload, and those of its ReplicaSets or Jobs that have pods or should.
Result<std::vector<api::ObjectMeta>> FindControllers(Cluster& cluster, WorkloadSurvey& survey) {
  std::vector<api::ObjectMeta> controllers = {survey.meta};
  const bool of_jobs = survey.kind == "CronJob";
  if (!of_jobs && survey.kind != "Deployment") return controllers;
  const api::Kind& kind = of_jobs ? api::Job::kKind : api::ReplicaSet::kKind;
  const auto keep = [&](codec::Value child) {
    api::ObjectMeta meta = codec::DecodeMeta(child["metadata"]);
    if (!meta.controller || meta.controller->uid != survey.meta.uid) return;
    const int64_t wanted = PodsWantedBy(kind.name, child);
    if (of_jobs) survey.wanted += wanted;
    const int64_t has = child["status"][of_jobs ? "active" : "replicas"].Integer();
    if (wanted + has > 0) controllers.push_back(std::move(meta));
  };
  return cluster.ForEach({kind, survey.meta.ns}, keep).map([&] { return controllers; });
}

Result<> SortPods(Cluster& cluster, const std::vector<api::ObjectMeta>& controllers,
                  WorkloadSurvey& survey) {
  std::set<std::string> uids;
  for (const api::ObjectMeta& it : controllers) uids.insert(it.uid);
  const auto sort = [&](codec::Value object) {
    auto pod = codec::Decode<api::Pod>(object);
    if (!pod.meta.controller || !uids.contains(pod.meta.controller->uid)) return;
    if (pod.finished || pod.meta.deleted) return;
    if (object["status"]["phase"].View() == "Running") {
      survey.running.push_back(std::move(pod.meta));
    } else {
      auto& list = pod.node_name.empty() ? survey.waiting : survey.starting;
      list.push_back({std::move(pod), object.Json()});
    }
  };
  return cluster.ForEach({api::Pod::kKind, survey.meta.ns}, sort);
}

// Only Deployments, ReplicaSets and ReplicationControllers have a condition for it. An Event may be
// about trouble that is over, so it counts only while pods are lacking and none was made since.
std::string FindRefusal(Cluster& cluster, const std::vector<api::ObjectMeta>& controllers,
                        const WorkloadSurvey& survey) {
  const api::Condition* failure = api::FindCondition(survey.conditions, "ReplicaFailure");
  if (failure != nullptr && failure->IsTrue()) return failure->message;
  const size_t existing = survey.running.size() + survey.starting.size() + survey.waiting.size();
  if (std::cmp_greater_equal(existing, survey.wanted)) return "";
  Explanation::Event failed;
  Time created;
  for (const api::ObjectMeta& controller : controllers) {
    for (Explanation::Event& it : FetchEvents(cluster, controller)) {
      if (it.reason == "SuccessfulCreate") created = std::max(created, it.last_seen);
      if (it.reason == "FailedCreate" && it.last_seen >= failed.last_seen) failed = std::move(it);
    }
  }
  return failed.last_seen >= created ? failed.message : "";
}

}  // namespace

Result<WorkloadSurvey> SurveyWorkload(Cluster& cluster, std::string_view kind,
                                      codec::Value object) {
  const codec::Value spec = object["spec"];
  const codec::Value pod = (kind == "CronJob" ? spec["jobTemplate"]["spec"] : spec)["template"];
  WorkloadSurvey survey{.kind = std::string(kind),
                        .meta = codec::DecodeMeta(object["metadata"]),
                        .conditions = codec::DecodeConditions(object["status"]["conditions"]),
                        .next_pod = codec::DecodeMeta(pod["metadata"]),
                        .is_suspended = spec["suspend"].Bool(),
                        .wanted = PodsWantedBy(kind, object)};
  survey.next_pod.ns = survey.meta.ns;
  survey.next_pod.controller = {survey.kind, survey.meta.name, survey.meta.uid};

  const Result<std::vector<api::ObjectMeta>> controllers = FindControllers(cluster, survey);
  if (!controllers) return Fail(controllers.error());
  if (const Result<> sorted = SortPods(cluster, *controllers, survey); !sorted) {
    return Fail(sorted.error());
  }
  survey.refusal = FindRefusal(cluster, *controllers, survey);
  return survey;
}

}  // namespace berth::cli
