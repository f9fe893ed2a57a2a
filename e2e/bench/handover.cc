#include "e2e/bench/handover.h"

#include <algorithm>

#include "e2e/bench/admin.h"
#include "e2e/bench/bare_handovers.h"
#include "e2e/bench/binding_log.h"
#include "e2e/bench/rival.h"
#include "e2e/bench/usage.h"
#include "e2e/lab/process.h"
#include "e2e/lab/wait.h"
#include "kube/client/kubeconfig.h"

namespace berth::bench {
namespace {

constexpr std::string_view kSleeper = R"({{
  "apiVersion": "v1", "kind": "Pod", "metadata": {{"name": "{}", "labels": {{"app": "web"}}}},
  "spec": {{"schedulerName": "berth", "containers": [{{
    "name": "app", "image": "localhost/busybox:lab", "resources": {{"requests": {{"cpu": "{}"}}}}}}]}}}})";

constexpr std::string_view kSlots = R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {{name: launch}}
spec: {{resources: {{cpu: {}}}, count: {}, owners: [{{selector: {{matchLabels: {{app: web}}}}}}]}})";

Result<> HoldAgainstARival(const Handovers& handovers) {
  const lab::Arguments apply = {"kubectl", "apply", "--filename=-"};
  auto done = lab::OutputOf(apply, fmt::format(kSlots, handovers.cpu, handovers.owners));
  if (done)
    done =
        lab::OutputOf({"kubectl", "wait", "rsv/launch", "--for=condition=Ready", "--timeout=90s"});
  return done.and_then([&](const std::string& /*output*/) { return AddRival(handovers.cpu); });
}

// The seconds from the creation of each owner to its binding. Of owners that come at once: from the
// first creation until the last marker has gone.
Result<std::vector<double>> TimeBatches(const kube::ClientConfig& cluster,
                                        const Handovers& handovers) {
  const auto log = BindingLog::Start(cluster);
  if (!log) return Fail(log.error());
  const auto admin = Admin::For(cluster);
  if (!admin) return Fail(admin.error());
  const kube::Target shield_pods(api::Pod::kKind, "berth-system");

  const int batch = handovers.at_once ? handovers.owners : 1;
  std::vector<double> seconds;
  for (int made = 0; made < handovers.owners;) {
    const size_t bound_after = (*log)->size() + batch;
    const BindingLog::Moment started = std::chrono::steady_clock::now();
    std::vector<Write> owners;
    for (int i = 0; i < batch; ++i) {
      const std::string name = fmt::format("web-{}", made++);
      owners.push_back({{api::Pod::kKind, "default"}, fmt::format(kSleeper, name, handovers.cpu)});
    }
    const auto created = (*admin)->Send(std::move(owners));
    if (!created) return Fail(created.error());
    if (!lab::WaitUntil([&] { return (*log)->size() >= bound_after; }))
      return Fail("an owner was not bound");
    BindingLog::Moment ended = (*log)->entries().back().seen;
    if (handovers.at_once) {
      if (const Result<> gone = (*admin)->AwaitCount(shield_pods, 0); !gone)
        return Fail(gone.error());
      ended = std::chrono::steady_clock::now();
    }
    seconds.push_back(std::chrono::duration<double>(ended - started).count());
  }
  return seconds;
}

}  // namespace

Result<> TimeHandovers(const Handovers& handovers) {
  const Result<kube::ClientConfig> cluster = kube::LoadConfig({});
  if (!cluster) return Fail(cluster.error());
  if (handovers.at_once) {
    const Result<double> bare = TimeBareHandovers(*cluster, handovers.owners, handovers.cpu);
    if (!bare) return Fail(bare.error());
    fmt::print("The writes of {} handovers alone: {:.2f} s\n", handovers.owners, *bare);
  }
  if (const auto held = HoldAgainstARival(handovers); !held) return Fail(held.error());
  const auto cpu_seconds = [&] { return UsageOf(handovers.berth_pid).value().cpu_seconds; };
  const double cpu_before = handovers.berth_pid != 0 ? cpu_seconds() : 0;
  Result<std::vector<double>> seconds = TimeBatches(*cluster, handovers);
  if (!seconds) return Fail(seconds.error());
  if (handovers.berth_pid != 0)
    fmt::print("Berth's CPU time: {:.2f} s\n", cpu_seconds() - cpu_before);
  if (Result<> waits = CheckThatTheRivalWaits(); !waits) return waits;

  std::ranges::sort(*seconds);
  if (handovers.at_once) {
    fmt::print("{} owners at once: all bound, and their markers gone, in {:.2f} s\n",
               handovers.owners, seconds->back());
  } else {
    fmt::print("{} owners in turn, from creation to binding: median {:.2f} s, slowest {:.2f} s\n",
               handovers.owners, (*seconds)[seconds->size() / 2], seconds->back());
  }
  return {};
}

}  // namespace berth::bench
