#include "e2e/bench/trial.h"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "api/node.h"
#include "base/text.h"
#include "e2e/bench/binding_log.h"
#include "e2e/bench/manifests.h"
#include "e2e/bench/usage.h"
#include "e2e/lab/berth.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"

namespace berth::bench {
namespace {

using Moment = BindingLog::Moment;

// Its default profile, without the client's rate limit. As an admin it is also exempt from RBAC
// and from the API server's fair queuing, which Berth is not.
constexpr std::string_view kKubeSchedulerConfig = R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {{kubeconfig: "{}", qps: 10000, burst: 10000}}
leaderElection: {{leaderElect: false}}
profiles: [{{schedulerName: {}}}]
)";

constexpr Duration kSteadyInterval = std::chrono::milliseconds(10);
constexpr Duration kEventPatience = std::chrono::seconds(12);  // client-go retries after 10.

double SecondsBetween(Moment from, Moment to) {
  return std::chrono::duration<double>(to - from).count();
}

class Trial {
 public:
  Trial(const Workload& workload, Size size) : workload_(workload), size_(size) {}

  Result<Measurement> Run(Contender contender, const std::filesystem::path& saved) {
    Result<> done = lab::Keep(lab::ControlPlane::Start({.saved_data = saved}), plane_);
    if (done) done = lab::Keep(Admin::For(*plane_), admin_);
    if (done) done = lab::Keep(BindingLog::Start(admin_->config()), log_);
    if (done) done = Start(contender);
    if (done) done = workload_.arrivals != nullptr ? TimeArrivals() : TimeBacklog();
    if (done && scheduler() != nullptr) done = CountEvents().and_then([&] { return NoteUsage(); });
    if (done && berth_) done = CountGuardReviews();
    return done.map([&] { return result_; });
  }

 private:
  const lab::Process* scheduler() const {
    return kube_scheduler_ || !berth_ ? kube_scheduler_.get() : &berth_->process();
  }

  Result<> Start(Contender contender) {
    // A scheduler's own lists leave the API server warm, and so must the limit's.
    if (contender == Contender::kLimit) {
      return admin_->ForEach(api::Node::kKind, [](codec::Value) {}).and_then([&] {
        return PostBindings();
      });
    }
    if (contender == Contender::kBerth) {
      return lab::Keep(lab::Berth::Launch(*plane_, workload_.berth_flags), berth_);
    }
    if (contender == Contender::kKubeScheduler) return StartKubeScheduler(kSchedulerName);
    Result<> done;
    if (contender == Contender::kUnguarded) {
      done = lab::Succeeded(plane_->kubectl()({"delete", "validatingwebhookconfiguration/berth"}));
    }
    if (done) done = lab::Keep(lab::Berth::Start(*plane_, workload_.berth_flags), berth_);
    return done.and_then([&] { return StartKubeScheduler(kStockSchedulerName); });
  }

  Result<> StartKubeScheduler(std::string_view name) {
    const auto config = plane_->files().Write(
        "scheduler.yaml", fmt::format(kKubeSchedulerConfig, plane_->kubeconfig().string(), name));
    if (!config) return Fail(config.error());
    return lab::Keep(
        plane_->Launch("kube-scheduler", {"--config=" + config->string(), "--secure-port=0"}),
        kube_scheduler_);
  }

  Result<> PostBindings() {
    std::vector<Creation> bindings;
    Result<> listed = admin_->ForEach({api::Pod::kKind, "default"}, [&](codec::Value object) {
      const api::ObjectMeta pod = codec::Decode<api::Pod>(object).meta;
      const std::string node = NodeName(static_cast<int>(bindings.size()) % size_.nodes);
      bindings.push_back({{api::Pod::kKind, pod, "binding"}, codec::EncodeBinding(pod, node, {})});
    });
    if (!listed) return listed;
    return admin_->Create(std::move(bindings)).map([](const auto& /*receipts*/) {});
  }

  Result<> AwaitBindings(size_t pods) const {
    const auto exited = [&] { return scheduler() != nullptr && !scheduler()->Running(); };
    for (size_t bound = log_->size(); bound < pods; bound = log_->size()) {
      lab::WaitUntil([&] { return log_->size() > bound || exited(); });
      if (log_->size() == bound) {
        return Fail("it {} after binding {} of {} pods", exited() ? "exited" : "stalled", bound,
                    pods);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(100));  // Leave the CPUs to the others.
    }
    return {};
  }

  void NoteRate(std::span<const BindingLog::Entry> bound) {
    result_.pods = static_cast<double>(bound.size());
    result_.pods_per_second =
        (result_.pods - 1) / SecondsBetween(bound.front().seen, bound.back().seen);
  }

  Result<> TimeBacklog() {
    return AwaitBindings(size_.pods).map([&] {
      NoteRate(log_->entries());
      if (scheduler() != nullptr) TimeEvents();
    });
  }

  Result<> TimeArrivals() {
    if (Result<> ready = AwaitBindings(1); !ready) return ready;
    const bool steady = workload_.question == Workload::Question::kLatency;
    const auto receipts =
        admin_->Create(workload_.arrivals(size_), steady ? kSteadyInterval : Duration());
    if (!receipts) return Fail(receipts.error());
    if (Result<> bound = AwaitBindings(1 + receipts->size()); !bound) return bound;

    std::map<std::string, Moment> sent;
    for (const Receipt& receipt : *receipts) sent[receipt.uid] = receipt.sent;
    const std::vector<BindingLog::Entry> all = log_->entries();
    const auto arrived = std::span(all).subspan(1);
    std::vector<double> waits;
    for (const auto& [uid, seen] : arrived) waits.push_back(SecondsBetween(sent.at(uid), seen));
    std::ranges::sort(waits);
    NoteRate(arrived);
    result_.p99_ms = 1000 * waits[(waits.size() * 99 - 1) / 100];
    result_.seconds_to_last = SecondsBetween(receipts->front().sent, all.back().seen);
    return {};
  }

  // Until there are as many Events as pods, or none has come for a while.
  void TimeEvents() {
    for (int64_t before = -1;;) {
      Result<int64_t> count;
      const auto has_grown = [&] { return (count = admin_->Count(events_)) != before; };
      if (!lab::WaitUntil(has_grown, kEventPatience) || !count) break;
      before = *count;
      if (before >= size_.pods) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    result_.pods_per_second_with_events =
        result_.pods /
        SecondsBetween(log_->entries().front().seen, std::chrono::steady_clock::now());
  }

  // Of pods that have a Scheduled Event, once all have or none is coming.
  Result<> CountEvents() {
    const kube::Target scheduled = events_.With("fieldSelector", "reason=Scheduled");
    Result<> listed;
    const auto has_grown = [&] {
      std::set<std::string> pods;
      listed = admin_->ForEach(scheduled, [&](codec::Value event) {
        pods.insert(event["involvedObject"]["name"].String());
      });
      pods.erase(std::string(kCanary));
      const auto count = static_cast<double>(pods.size());
      return std::exchange(result_.events, count) < count;
    };
    while (result_.events < result_.pods && lab::WaitUntil(has_grown, kEventPatience)) {
    }
    return listed;
  }

  Result<> CountGuardReviews() {
    return berth_->HttpGet("/metrics").map([&](const std::string& metrics) {
      for (const std::string_view line : Split(metrics, '\n')) {
        if (!line.starts_with("berth_guard_reviews_total")) continue;
        result_.guard_reviews += std::stod(std::string(line.substr(line.rfind(' '))));
      }
    });
  }

  Result<> NoteUsage() {
    return UsageOf(scheduler()->pid()).map([&](const Usage& usage) {
      result_.cpu_ms_per_pod = 1000 * usage.cpu_seconds / result_.pods;
      result_.peak_mib = usage.peak_resident_mib;
    });
  }

  const Workload& workload_;
  Size size_;
  const kube::Target events_{{"v1", "Event", "events"}, "default"};
  Measurement result_;
  std::unique_ptr<lab::ControlPlane> plane_;
  std::unique_ptr<Admin> admin_;
  std::unique_ptr<BindingLog> log_;
  std::unique_ptr<lab::Berth> berth_;
  std::unique_ptr<lab::Process> kube_scheduler_;
};

}  // namespace

Result<> PrepareTrials(const Workload& workload, Size size, const std::filesystem::path& saved) {
  std::unique_ptr<lab::ControlPlane> plane;
  std::unique_ptr<Admin> admin;
  Result<> done = lab::Keep(lab::ControlPlane::Start(), plane);
  if (done) done = lab::InstallBerth(*plane);
  if (done) done = lab::Keep(Admin::For(*plane), admin);
  if (done) done = workload.prepare(*plane, *admin, size);
  if (done) done = plane->SaveData(saved);
  return done;
}

Result<Measurement> RunTrial(Contender contender, const Workload& workload, Size size,
                             const std::filesystem::path& saved) {
  return Trial(workload, size).Run(contender, saved);
}

}  // namespace berth::bench
