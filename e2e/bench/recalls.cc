#include "e2e/bench/recalls.h"

#include <algorithm>
#include <thread>

#include "api/pod.h"
#include "e2e/bench/rival.h"
#include "e2e/bench/stopwatch.h"
#include "e2e/lab/steps.h"
#include "kube/client/kubeconfig.h"

namespace berth::bench {
namespace {

constexpr int kSecondsBeyondTheGrace = 2;

constexpr std::string_view kLender = R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {{name: lender}}
spec: {{resources: {{cpu: {}}}, reuse: Pool, lend: {{graceSeconds: {}}}, owners: [{{placeholder: web}}]}})";

// The image's command sleeps, and as process 1 it ignores SIGTERM.
constexpr std::string_view kStubbornPod = R"({{
  "apiVersion": "v1", "kind": "Pod", "metadata": {{"name": "{}", "annotations": {{{}}}}},
  "spec": {{"schedulerName": "berth", "terminationGracePeriodSeconds": {}, "containers": [{{
    "name": "app", "image": "localhost/busybox:lab", "resources": {{"requests": {{"cpu": "{}"}}}}}}]}}}})";

Result<> LendAgainstARival(const Recalls& recalls, const std::string& cpu) {
  auto done = lab::OutputOf({"kubectl", "apply", "--filename=-"},
                            fmt::format(kLender, cpu, recalls.grace_seconds));
  if (done)
    done =
        lab::OutputOf({"kubectl", "wait", "rsv/lender", "--for=condition=Ready", "--timeout=90s"});
  return done.and_then([&](const std::string& /*output*/) { return AddRival(cpu); });
}

// In seconds from the owner's creation.
struct Wait {
  double bound = 0;
  double running = 0;
};

Result<Wait> TimeOneRecall(Admin& admin, int number, const Recalls& recalls,
                           const std::string& cpu) {
  std::chrono::steady_clock::time_point last_unbound;
  const auto runs = [&](codec::Value pod) {
    if (!pod["spec"]["nodeName"]) last_unbound = std::chrono::steady_clock::now();
    return pod["status"]["phase"].View() == "Running";
  };
  const auto run = [&](const std::string& name, std::string_view annotation, int grace) {
    return TimeUntil(admin, api::Pod::kKind, name,
                     fmt::format(kStubbornPod, name, annotation, grace, cpu), runs);
  };
  const Result<double> lent = run(fmt::format("borrower-{}", number),
                                  R"("berth.dev/borrow": "true")", recalls.grace_seconds);
  if (!lent) return Fail(lent.error());

  // The kubelet looks at its containers once a second, and has just done so. Owners come at evenly
  // spread moments of that second, as they would by chance.
  std::this_thread::sleep_for(std::chrono::milliseconds(1000 * number / recalls.owners));
  const std::string owner = fmt::format("owner-{}", number);
  const Result<double> running = run(owner, R"("berth.dev/placeholder": "web")", 1);
  if (!running) return Fail(running.error());
  const std::chrono::duration<double> starting = std::chrono::steady_clock::now() - last_unbound;
  const Wait wait{.bound = *running - starting.count(), .running = *running};
  if (wait.bound < recalls.grace_seconds)
    return Fail("{} was bound before its borrower's grace was over", owner);
  return lab::OutputOf({"kubectl", "delete", "pod", owner}).map([&](const auto&) { return wait; });
}

}  // namespace

Result<> TimeRecalls(const Recalls& recalls, const std::string& cpu) {
  const auto admin = kube::LoadConfig({}).and_then([](const auto& it) { return Admin::For(it); });
  if (!admin) return Fail(admin.error());
  if (Result<> lent = LendAgainstARival(recalls, cpu); !lent) return lent;
  std::vector<double> bound;
  std::vector<double> running;
  for (int i = 0; i < recalls.owners; ++i) {
    const Result<Wait> wait = TimeOneRecall(**admin, i, recalls, cpu);
    if (!wait) return Fail(wait.error());
    bound.push_back(wait->bound);
    running.push_back(wait->running);
  }
  return CheckThatTheRivalWaits().map([&] {
    const int limit = recalls.grace_seconds + kSecondsBeyondTheGrace;
    fmt::print("{} owners after a grace of {} s, from creation to binding: {}\n", recalls.owners,
               recalls.grace_seconds, MedianAndSlowest(bound));
    fmt::print("and to Running: {}; {} within {} s\n", MedianAndSlowest(running),
               std::ranges::count_if(running, [&](double it) { return it <= limit; }), limit);
  });
}

}  // namespace berth::bench
