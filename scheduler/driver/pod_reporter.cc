#include "scheduler/driver/pod_reporter.h"

#include "scheduler/write_rules.h"

namespace berth::scheduler {

PodReporter::PodReporter(kube::Manager& manager, kube::Informer<api::Pod>& pods)
    : manager_(manager),
      pods_(pods),
      controller_(manager.loop(), manager.metrics(), "pod-status", 8,
                  [this](std::string key) { return Write(std::move(key)); }) {
  pods.OnChange([this](const PodPtr& old, const PodPtr& now) {
    if (latest_.empty()) return;
    const std::string key = (now ? now : old)->meta.Key();
    if (latest_.contains(key)) controller_.Enqueue(key);
  });
}

void PodReporter::Report(ReportUnscheduled report) {
  const api::Pod& pod = *report.pod;
  if (DeservesAnEvent(report)) {
    manager_.events().Record(api::Pod::kKind, pod.meta,
                             {.type = kube::Event::Type::kWarning,
                              .reason = "FailedScheduling",
                              .action = "Scheduling",
                              .note = report.condition.message,
                              .controller = pod.spec->scheduler_name});
  }
  const std::string key = pod.meta.Key();
  latest_[key] = std::move(report);
  controller_.Enqueue(key);
}

// Each change of the pod brings us back here, so a conflict needs no retry of its own.
kube::Task<Result<kube::Requeue>> PodReporter::Write(std::string key) {
  const ReportUnscheduled* report = api::Find(latest_, key);
  if (report == nullptr) co_return kube::kDone;
  const PodPtr pod = pods_.Find(key);
  const ReportFate fate = FateOf(*report, pod.get());
  if (fate == ReportFate::kForget) latest_.erase(key);
  if (fate != ReportFate::kWrite) co_return kube::kDone;

  api::Conditions conditions;
  if (pod->not_scheduled) conditions = {*pod->not_scheduled};
  api::SetCondition(conditions, report->condition, Now());
  std::string patch =
      codec::EncodeNotScheduledPatch(pod->meta, conditions[0], report->nominated_node);
  const Result<std::string> reply = co_await manager_.client().Patch(
      {api::Pod::kKind, pod->meta, "status"}, kube::PatchType::kStrategic, std::move(patch));
  if (!reply && IsSetback(reply.error())) co_return Fail(reply.error());
  co_return kube::kDone;
}

}  // namespace berth::scheduler
