#include "e2e/bench/trial.h"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "api/node.h"
#include "e2e/bench/binding_log.h"
#include "e2e/bench/manifests.h"
#include "e2e/bench/metrics.h"
#include "e2e/bench/node_churn.h"
#include "e2e/bench/stopwatch.h"
#include "e2e/bench/usage.h"
#include "e2e/lab/berth.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"
#include "kube/runtime/event_queue.h"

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

constexpr api::Kind kEventKind{"v1", "Event", "events"};
constexpr Duration kSteadyInterval = std::chrono::milliseconds(5);  // Between a coming and a going.
constexpr Duration kEventPatience = std::chrono::seconds(12);       // client-go retries after 10.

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
    if (done) done = lab::Keep(admin_->Count(pods_), stored_pods_);
    if (done && workload_.churns_nodes) {
      done = Admin::For(*plane_).map(
          [&](auto admin) { churn_.emplace(std::move(admin), size_.nodes); });
    }
    if (done) done = Start(contender);
    if (done) done = workload_.arrivals != nullptr ? TimeArrivals() : TimeBacklog();
    if (done && scheduler() != nullptr) done = NoteUsage();
    if (done && churn_) done = churn_->Stop();
    if (done) done = CountEvents();
    if (done && berth_)
      done = lab::Keep(SumOfMetric(*berth_, "berth_guard_reviews_total"), result_.guard_reviews);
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

  // And their Events, written as Berth writes them.
  Result<> PostBindings() {
    std::vector<Write> writes;
    kube::EventQueue events("bench");
    Result<> listed = admin_->ForEach(pods_, [&](codec::Value object) {
      const api::ObjectMeta pod = codec::Decode<api::Pod>(object).meta;
      const std::string node = NodeName(static_cast<int>(writes.size()) % size_.nodes);
      writes.push_back({{api::Pod::kKind, pod, "binding"}, codec::EncodeBinding(pod, node, {})});
      events.Add(api::Pod::kKind, pod,
                 {.reason = "Scheduled",
                  .action = "Binding",
                  .note = fmt::format("Successfully assigned {} to {}", pod.Key(), node),
                  .controller = std::string(kSchedulerName)},
                 Now());
    });
    if (!listed) return listed;
    constexpr api::Kind kEvents{"events.k8s.io/v1", "Event", "events"};
    while (auto event = events.Take(Now()))
      writes.push_back({{kEvents, event->ns}, std::move(event->body)});
    return lab::Succeeded(admin_->Send(std::move(writes)));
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

  void NoteRates(std::span<const BindingLog::Entry> bound) {
    const Moment first = bound.front().seen;
    result_.pods = static_cast<double>(bound.size());
    result_.bindings_per_second = (result_.pods - 1) / SecondsBetween(first, bound.back().seen);
    result_.pods_per_second = result_.pods / SecondsBetween(first, last_event_);
  }

  Result<> TimeBacklog() {
    return AwaitBindings(stored_pods_).map([&] {
      AwaitEvents(events_, stored_pods_);
      NoteRates(log_->entries());
    });
  }

  Result<> TimeArrivals() {
    if (workload_.has_a_backlog) {
      AwaitEvents({kEventKind, kBacklog}, size_.pods, lab::kPatience);
      const auto is_told = [](codec::Value pod) {
        return StatusOf(pod, "PodScheduled") == "False";
      };
      if (Result<> told = admin_->AwaitAll({api::Pod::kKind, kBacklog}, "tried", is_told); !told)
        return told;
    }
    if (Result<> ready = AwaitBindings(1); !ready) return ready;
    const bool steady = workload_.question == Workload::Question::kLatency;
    const std::vector<Write> writes = workload_.arrivals(size_);
    const size_t pods = std::ranges::count(writes, Write::Verb::kCreate, &Write::verb);
    const auto receipts = admin_->Send(writes, steady ? kSteadyInterval : Duration());
    if (!receipts) return Fail(receipts.error());
    if (Result<> bound = AwaitBindings(1 + pods); !bound) return bound;
    // Some may have other Events too, so these have to be read to be counted.
    result_.pods = static_cast<double>(pods);
    if (Result<> counted = CountEvents(); !counted) return counted;
    result_.seconds_to_last = SecondsBetween(receipts->front().sent, last_event_);

    const std::vector<BindingLog::Entry> all = log_->entries();
    const auto arrived = std::span(all).subspan(1);
    NoteRates(arrived);
    std::map<std::string, Moment> sent;
    for (const Receipt& receipt : *receipts) sent[receipt.uid] = receipt.sent;
    std::vector<double> waits;
    for (const auto& [uid, seen] : arrived) waits.push_back(SecondsBetween(sent.at(uid), seen));
    std::ranges::sort(waits);
    result_.p99_ms = 1000 * waits[(waits.size() * 99 - 1) / 100];
    return {};
  }

  // Until there are that many, or none has come for a while.
  void AwaitEvents(const kube::Target& events, int64_t wanted, Duration patience = kEventPatience) {
    for (int64_t before = -1;;) {
      Result<int64_t> count;
      const auto has_grown = [&] {
        const Moment asked = std::chrono::steady_clock::now();
        count = admin_->Count(events);
        if (count != before) last_event_ = asked;
        return count != before;
      };
      if (!lab::WaitUntil(has_grown, patience) || !count || *count >= wanted) return;
      before = *count;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }

  // Of pods that have a Scheduled Event, once all have or none is coming.
  Result<> CountEvents() {
    const kube::Target scheduled = events_.With("fieldSelector", "reason=Scheduled");
    Result<> listed;
    const auto has_grown = [&] {
      const Moment asked = std::chrono::steady_clock::now();
      std::set<std::string> pods;
      listed = admin_->ForEach(scheduled, [&](codec::Value event) {
        pods.insert(event["involvedObject"]["name"].String());
      });
      pods.erase(std::string(kCanary));
      const auto count = static_cast<double>(pods.size());
      if (result_.events < count) last_event_ = asked;
      return std::exchange(result_.events, count) < count;
    };
    while (result_.events < result_.pods && lab::WaitUntil(has_grown, kEventPatience)) {
    }
    return listed;
  }

  Result<> NoteUsage() {
    return UsageOf(scheduler()->pid()).map([&](const Usage& usage) {
      result_.cpu_ms_per_pod = 1000 * usage.cpu_seconds / result_.pods;
      result_.peak_mib = usage.peak_resident_mib;
    });
  }

  const Workload& workload_;
  Size size_;
  const kube::Target pods_{api::Pod::kKind, "default"};
  const kube::Target events_{kEventKind, "default"};
  int64_t stored_pods_ = 0;
  Moment last_event_;  // When the request was sent that first showed it.
  Measurement result_;
  std::unique_ptr<lab::ControlPlane> plane_;
  std::unique_ptr<Admin> admin_;
  std::unique_ptr<BindingLog> log_;
  std::optional<NodeChurn> churn_;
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
