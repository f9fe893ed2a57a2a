#include "scheduler/driver/scheduler_metrics.h"

#include <algorithm>

namespace berth::scheduler {
namespace {

prometheus::Gauge& PendingPods(kube::Metrics& metrics, const std::string& queue) {
  return metrics.Gauge("scheduler_pending_pods", "Pods that wait, by queue.", {{"queue", queue}});
}

prometheus::Gauge& CacheSize(kube::Metrics& metrics, const std::string& type) {
  return metrics.Gauge("scheduler_cache_size", "Objects in the ledger.", {{"type", type}});
}

}  // namespace

SchedulerMetrics::SchedulerMetrics(kube::Metrics& metrics)
    : metrics_(metrics),
      attempts_(metrics.Histogram("scheduler_pod_scheduling_attempts",
                                  "Attempts until a pod was bound.", {}, {1, 2, 4, 8, 16})),
      preemptions_(
          metrics.Counter("scheduler_preemption_attempts_total", "Preemptions that were started.")),
      victims_(metrics.Histogram("scheduler_preemption_victims", "Victims of one preemption.", {},
                                 {1, 2, 4, 8, 16, 32, 64})),
      active_(PendingPods(metrics, "active")),
      backoff_(PendingPods(metrics, "backoff")),
      unschedulable_(PendingPods(metrics, "unschedulable")),
      gated_(PendingPods(metrics, "gated")),
      nodes_(CacheSize(metrics, "nodes")),
      pods_(CacheSize(metrics, "pods")) {}

void SchedulerMetrics::CountBinding(const api::Pod& pod, const Attempt& attempt, Time now) {
  CountAttempt(pod.spec->scheduler_name, "scheduled", now - attempt.started);
  attempts_.Observe(attempt.number);

  constexpr int kMostAttemptsTold = 15;
  const int attempts = std::min(attempt.number, kMostAttemptsTold);
  prometheus::Histogram*& wait = waits_[attempts];
  if (wait == nullptr) {
    wait = &metrics_.Histogram(
        "scheduler_pod_scheduling_sli_duration_seconds",
        "Time from entering the queue to being bound.",
        {{"attempts", std::to_string(attempts) + (attempts == kMostAttemptsTold ? "+" : "")}});
  }
  wait->Observe(Seconds(now - attempt.first_queued));
}

void SchedulerMetrics::CountRefusal(const api::Pod& pod, std::string_view reason, Duration took) {
  CountAttempt(pod.spec->scheduler_name, reason == "SchedulerError" ? "error" : "unschedulable",
               took);
}

void SchedulerMetrics::CountPreemption(size_t victims) {
  preemptions_.Increment();
  victims_.Observe(static_cast<double>(victims));
}

void SchedulerMetrics::Show(const Engine& engine) {
  using State = QueuedPod::State;
  const auto count = [&](State state) {
    return static_cast<double>(engine.queue().CountIn(state));
  };
  active_.Set(count(State::kActive) + count(State::kInLine));
  backoff_.Set(count(State::kBackoff) + count(State::kDelayed));
  unschedulable_.Set(count(State::kParked) + count(State::kFollowing));
  gated_.Set(count(State::kGated));
  nodes_.Set(static_cast<double>(engine.cluster().nodes().count()));
  pods_.Set(static_cast<double>(engine.cluster().ledger.pod_count()));
}

void SchedulerMetrics::CountAttempt(const std::string& profile, std::string_view result,
                                    Duration took) {
  const std::pair key(profile, result);
  if (!outcomes_.contains(key)) {
    const kube::Metrics::Labels labels = {{"profile", profile}, {"result", std::string(result)}};
    outcomes_.emplace(
        key, Outcome{metrics_.Counter("scheduler_schedule_attempts_total",
                                      "Attempts to schedule a pod, by result.", labels),
                     metrics_.Histogram("scheduler_scheduling_attempt_duration_seconds",
                                        "Time that an attempt took, binding included.", labels)});
  }
  const Outcome& outcome = outcomes_.at(key);
  outcome.total.Increment();
  outcome.seconds.Observe(Seconds(took));
}

}  // namespace berth::scheduler
