#include "testing/bench/calendar/job_queue.h"

#include "testing/bench/calendar/gpu_meter.h"
#include "testing/bench/calendar/gpu_objects.h"

namespace berth::scheduler::bench {
namespace {

constexpr Duration kLongestWaitOfAJob = std::chrono::hours(6);

}  // namespace

JobQueue::JobQueue(ModelCluster& cluster, const std::vector<Arrivals::Job>& jobs, Terms terms)
    : cluster_(cluster), terms_(terms) {
  cluster.Watch(*this);
  for (const Arrivals::Job& job : jobs)
    cluster.At(kFirstMidnight + job.comes, [this, &job] { Submit(job); });
}

void JobQueue::Submit(const Arrivals::Job& job) {
  api::Pod pod = GpuPod(kJobApp, ++pods_made_, job.gpus);
  if (terms_.states_deadlines) pod.spec.Edit().time_limit = job.deadline;
  if (terms_.borrows) pod.meta.annotations[std::string(api::kBorrowKey)] = "true";
  tries_[pod.meta.name] = {&job};
  cluster_.At(cluster_.now() + kLongestWaitOfAJob, [this, name = pod.meta.name] {
    const api::Pod* it = cluster_.FindPod(name);
    if (it != nullptr && it->node_name.empty()) cluster_.DeletePod(name);
  });
  cluster_.Create(std::move(pod));
}

void JobQueue::OnPod(const api::Pod* before, const api::Pod* after, Time now) {
  const auto attempt = before != nullptr ? tries_.find(before->meta.name) : tries_.end();
  if (attempt == tries_.end()) return;
  if (after == nullptr) return OnGone(*before, tries_.extract(attempt).mapped(), now);
  if (after->started && !before->started) {
    cluster_.At(now + attempt->second.job->runs,
                [this, name = attempt->first] { cluster_.RemovePod(name); });
  }
}

void JobQueue::OnEviction(const api::Pod& pod, const std::string& reason) {
  if (Try* attempt = api::Find(tries_, pod.meta.name))
    attempt->counts_as = reason == "Recalled" ? &outcome_.recalled : &outcome_.out_of_time;
}

void JobQueue::OnGone(const api::Pod& pod, const Try& attempt, Time now) {
  const Duration ran = now - pod.started.value_or(now);
  if (ran >= attempt.job->runs) {
    ++outcome_.finished;
  } else if (attempt.counts_as == nullptr) {
    ++outcome_.given_up;
  } else {
    ++attempt.counts_as->pods;
    attempt.counts_as->gpu_hours += GpuHours(attempt.job->gpus, ran);
    cluster_.At(now, [this, job = attempt.job] { Submit(*job); });
  }
}

}  // namespace berth::scheduler::bench
