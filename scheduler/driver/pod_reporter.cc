#include "scheduler/driver/pod_reporter.h"

namespace berth::scheduler {
namespace {

// Not the generation: API servers before 1.34 drop it, and we would write for ever.
bool SaysTheSame(const api::Pod& pod, const ReportUnscheduled& report) {
  return pod.not_scheduled && pod.not_scheduled->reason == report.condition.reason &&
         pod.not_scheduled->message == report.condition.message &&
         pod.nominated_node == report.nominated_node;
}

}  // namespace

PodReporter::PodReporter(kube::Manager& manager, kube::Informer<api::Pod>& pods)
    : manager_(manager),
      pods_(pods),
      controller_(manager.loop(), manager.metrics(), "pod-status", 8,
                  [this](std::string key) { return Write(std::move(key)); }) {
  pods.OnChange([this](const PodPtr& old, const PodPtr& now) {
    if (unwritten_.empty()) return;
    const std::string key = (now ? now : old)->meta.Key();
    if (unwritten_.contains(key)) controller_.Enqueue(key);
  });
}

void PodReporter::Report(ReportUnscheduled report) {
  const api::Pod& pod = *report.pod;
  manager_.events().Record(api::Pod::kKind, pod.meta,
                           {.type = kube::Event::Type::kWarning,
                            .reason = "FailedScheduling",
                            .action = "Scheduling",
                            .note = report.condition.message,
                            .controller = pod.spec.scheduler_name});
  const std::string key = pod.meta.Key();
  unwritten_[key] = std::move(report);
  controller_.Enqueue(key);
}

// A report stays until the watch shows it written. Each change of the pod brings us back here, so
// a conflict needs no retry of its own.
kube::Task<Result<kube::Requeue>> PodReporter::Write(std::string key) {
  const ReportUnscheduled* report = api::Find(unwritten_, key);
  if (report == nullptr) co_return kube::kDone;
  const PodPtr pod = pods_.Find(key);
  const bool still_pending =
      pod && pod->meta.uid == report->pod->meta.uid && pod->node_name().empty();
  if (!still_pending || SaysTheSame(*pod, *report)) {
    unwritten_.erase(key);
    co_return kube::kDone;
  }

  api::Conditions conditions;
  if (pod->not_scheduled) conditions = {*pod->not_scheduled};
  api::SetCondition(conditions, report->condition, Now());
  std::string patch =
      codec::EncodeNotScheduledPatch(pod->meta, conditions[0], report->nominated_node);
  const Result<std::string> reply = co_await manager_.client().Patch(
      {api::Pod::kKind, pod->meta, "status"}, kube::PatchType::kStrategic, std::move(patch));
  if (!reply && !kube::IsStale(reply.error())) co_return Fail(reply.error());
  co_return kube::kDone;
}

}  // namespace berth::scheduler
