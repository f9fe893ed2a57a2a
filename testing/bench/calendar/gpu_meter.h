#pragma once

#include <map>
#include <string>

#include "testing/bench/calendar/model_cluster.h"

namespace berth::scheduler::bench {

inline constexpr std::string_view kJobApp = "job";  // The label app of short jobs' pods.

inline double GpuHours(int64_t gpus, Duration time) {
  return static_cast<double>(gpus) * std::chrono::duration<double, std::ratio<3600>>(time).count();
}

// Counts what GPUs do, from pods alone. A pod has its GPUs from its binding until it has gone.
class GpuMeter : public ModelCluster::Watcher {
 public:
  // In GPU hours.
  struct Reading {
    double owners = 0;
    double jobs = 0;
    double idle_while_jobs_wait = 0;
    // Of that: all free GPUs of each node on which one of them would fit, however few wait.
    double idle_where_one_would_fit = 0;
  };

  GpuMeter(int64_t nodes, Time start);

  void OnPod(const api::Pod* before, const api::Pod* after, Time now) override;
  const Reading& ReadAt(Time now);

 private:
  void Count(const api::Pod& pod, int64_t sign);

  std::map<std::string, int64_t> free_;      // By node.
  std::map<int64_t, int64_t> waiting_jobs_;  // How many, by their GPUs.
  int64_t of_owners_ = 0;
  int64_t of_jobs_ = 0;
  Time read_;
  Reading reading_;
};

}  // namespace berth::scheduler::bench
