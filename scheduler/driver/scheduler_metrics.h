#pragma once

#include <map>
#include <string>
#include <string_view>

#include "kube/runtime/metrics.h"
#include "scheduler/engine.h"

namespace berth::scheduler {

// The scheduler's metrics, under kube-scheduler's names so that its dashboards keep working.
class SchedulerMetrics {
 public:
  explicit SchedulerMetrics(kube::Metrics& metrics);

  void CountBinding(const api::Pod& pod, const Attempt& attempt, Time now);
  void CountRefusal(const api::Pod& pod, std::string_view reason, Duration took);
  void CountPreemption(size_t victims);
  void Show(const Engine& engine);

 private:
  struct Outcome {
    prometheus::Counter& total;
    prometheus::Histogram& seconds;
  };
  void CountAttempt(const std::string& profile, std::string_view result, Duration took);

  kube::Metrics& metrics_;
  std::map<std::pair<std::string, std::string_view>, Outcome> outcomes_;
  std::map<int, prometheus::Histogram*> waits_;  // By attempts.
  prometheus::Histogram& attempts_;
  prometheus::Counter& preemptions_;
  prometheus::Histogram& victims_;
  prometheus::Gauge& active_;
  prometheus::Gauge& backoff_;
  prometheus::Gauge& unschedulable_;
  prometheus::Gauge& gated_;
  prometheus::Gauge& nodes_;
  prometheus::Gauge& pods_;
};

}  // namespace berth::scheduler
