#include "testing/bench/calendar/gpu_meter.h"

#include <ranges>

#include "testing/bench/calendar/gpu_objects.h"
#include "testing/bench/objects.h"

namespace berth::scheduler::bench {

GpuMeter::GpuMeter(int64_t nodes, Time start) : read_(start) {
  for (int64_t i = 0; i < nodes; ++i) free_[NodeName(i)] = kGpusPerNode;
}

void GpuMeter::OnPod(const api::Pod* before, const api::Pod* after, Time now) {
  ReadAt(now);
  if (before != nullptr) Count(*before, -1);
  if (after != nullptr) Count(*after, +1);
}

const GpuMeter::Reading& GpuMeter::ReadAt(Time now) {
  const Duration passed = now - std::exchange(read_, now);
  reading_.owners += GpuHours(of_owners_, passed);
  reading_.jobs += GpuHours(of_jobs_, passed);
  if (waiting_jobs_.empty()) return reading_;
  for (const int64_t free : free_ | std::views::values) {
    reading_.idle_while_jobs_wait += GpuHours(free, passed);
    if (free >= waiting_jobs_.begin()->first)
      reading_.idle_where_one_would_fit += GpuHours(free, passed);
  }
  return reading_;
}

void GpuMeter::Count(const api::Pod& pod, int64_t sign) {
  const int64_t gpus = pod.spec->requests[kGpu];
  const bool is_job = api::Get(pod.meta.labels, "app") == kJobApp;
  if (pod.node_name.empty()) {
    if (is_job) waiting_jobs_[gpus] += sign;
    if (is_job && waiting_jobs_[gpus] == 0) waiting_jobs_.erase(gpus);
    return;
  }
  (is_job ? of_jobs_ : of_owners_) += sign * gpus;
  Check((free_.at(pod.node_name) -= sign * gpus) >= 0, "no node has more pods than GPUs for them");
}

}  // namespace berth::scheduler::bench
