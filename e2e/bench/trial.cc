#include "e2e/bench/trial.h"

#include <thread>

#include "e2e/bench/binding_log.h"
#include "e2e/lab/berth.h"
#include "e2e/lab/control_plane.h"
#include "e2e/lab/wait.h"
#include "kube/client/kubeconfig.h"

namespace berth::bench {
namespace {

// Its default profile, without the client's rate limit. As an admin it is also exempt from RBAC
// and from the API server's fair queuing, which Berth is not.
constexpr std::string_view kKubeSchedulerConfig = R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {{kubeconfig: "{}", qps: 10000, burst: 10000}}
leaderElection: {{leaderElect: false}}
)";

Result<std::unique_ptr<lab::Process>> StartKubeScheduler(const lab::ControlPlane& plane) {
  const auto config = plane.files().Write(
      "scheduler.yaml", fmt::format(kKubeSchedulerConfig, plane.kubeconfig().string()));
  if (!config) return Fail(config.error());
  return plane.Launch("kube-scheduler", {"--config=" + config->string(), "--secure-port=0"});
}

Result<std::vector<BindingLog::Moment>> AwaitBindings(const BindingLog& log, size_t pods,
                                                      const lab::Process& scheduler) {
  for (size_t bound = 0; bound < pods; bound = log.moments().size()) {
    lab::WaitUntil([&] { return log.moments().size() > bound || !scheduler.Running(); });
    if (log.moments().size() == bound) {
      return Fail("the scheduler {} after binding {} of {} pods",
                  scheduler.Running() ? "stalled" : "exited", bound, pods);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));  // Leave the CPUs to the others.
  }
  return log.moments();
}

Result<int64_t> CountEvents(const lab::ControlPlane& plane) {
  const auto reply =
      plane.kubectl()({"get", "--raw=/api/v1/events?fieldSelector=reason=Scheduled"});
  if (!reply) return Fail(reply.error());
  codec::Document document;
  return document.Parse(*reply).map(
      [](codec::Value list) { return std::ssize(list["items"].Items()); });
}

// Waits until there is an Event for each pod, or no more are coming.
Result<int64_t> AwaitEvents(const lab::ControlPlane& plane, int pods) {
  for (int64_t before = -1;;) {
    Result<int64_t> count = CountEvents(plane);
    if (!count || *count >= pods || *count == before) return count;
    before = *count;
    std::this_thread::sleep_for(std::chrono::seconds(2));
  }
}

Result<Measurement> Measure(const lab::ControlPlane& plane, const lab::Process& scheduler,
                            BindingLog::Moment started, const BindingLog& log, int pods) {
  const auto moments = AwaitBindings(log, pods, scheduler);
  if (!moments) return Fail(moments.error());
  const Result<int64_t> events = AwaitEvents(plane, pods);
  if (!events) return Fail(events.error());
  const Result<Usage> usage = UsageOf(scheduler.pid());
  if (!usage) return Fail(usage.error());

  const auto seconds_since = [&](BindingLog::Moment moment) {
    return std::chrono::duration<double>(moments->back() - moment).count();
  };
  return Measurement{.pods_per_second = (pods - 1) / seconds_since(moments->front()),
                     .total_seconds = seconds_since(started),
                     .events = *events,
                     .usage = *usage};
}

}  // namespace

Result<Measurement> RunTrial(Contender contender, const Workload& workload) {
  const auto started_plane = lab::ControlPlane::Start();
  if (!started_plane) return Fail(started_plane.error());
  const lab::ControlPlane& plane = **started_plane;
  const auto cluster = kube::LoadConfig({.kubeconfig = plane.kubeconfig()});
  if (!cluster) return Fail(cluster.error());

  const bool is_berth = contender == Contender::kBerth;
  Result<> prepared = is_berth ? lab::InstallBerth(plane) : Result<>();
  if (prepared)
    prepared = CreateWorkload(*cluster, workload, is_berth ? "berth" : "default-scheduler");
  if (!prepared) return Fail(prepared.error());
  const auto log = BindingLog::Start(*cluster);
  if (!log) return Fail(log.error());

  const BindingLog::Moment started = std::chrono::steady_clock::now();
  if (is_berth) {
    const auto berth = lab::Berth::Start(plane);
    if (!berth) return Fail(berth.error());
    return Measure(plane, (*berth)->process(), started, **log, workload.pods);
  }
  const auto scheduler = StartKubeScheduler(plane);
  if (!scheduler) return Fail(scheduler.error());
  return Measure(plane, **scheduler, started, **log, workload.pods);
}

}  // namespace berth::bench
