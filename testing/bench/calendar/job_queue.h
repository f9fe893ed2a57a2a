#pragma once

#include <string>
#include <unordered_map>

#include "testing/bench/calendar/arrivals.h"
#include "testing/bench/calendar/model_cluster.h"

namespace berth::scheduler::bench {

// The users of short jobs. A job that is evicted starts again from nothing, and one whose pod has
// waited for six hours is given up.
class JobQueue : public ModelCluster::Watcher {
 public:
  struct Terms {
    bool states_deadlines = false;
    bool borrows = false;
  };

  // Pods that were evicted before they had finished.
  struct Loss {
    int64_t pods = 0;
    double gpu_hours = 0;
  };

  struct Outcome {
    int64_t finished = 0;
    int64_t given_up = 0;
    Loss recalled;
    Loss out_of_time;
  };

  // The jobs must outlive it.
  JobQueue(ModelCluster& cluster, const std::vector<Arrivals::Job>& jobs, Terms terms);

  void OnPod(const api::Pod* before, const api::Pod* after, Time now) override;
  void OnEviction(const api::Pod& pod, const std::string& reason) override;

  const Outcome& outcome() const { return outcome_; }

 private:
  struct Try {
    const Arrivals::Job* job = nullptr;
    Loss* counts_as = nullptr;  // Once it is evicted.
  };

  void Submit(const Arrivals::Job& job);
  void OnGone(const api::Pod& pod, const Try& attempt, Time now);

  ModelCluster& cluster_;
  Terms terms_;
  std::unordered_map<std::string, Try> tries_;  // By pod.
  int64_t pods_made_ = 0;
  Outcome outcome_;
};

}  // namespace berth::scheduler::bench
