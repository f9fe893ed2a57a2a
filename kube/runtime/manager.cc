#include "kube/runtime/manager.h"

#include <unistd.h>

#include <array>
#include <random>

#include <spdlog/spdlog.h>

#include "kube/http/loop_thread.h"
#include "kube/runtime/leader_elector.h"
#include "kube/runtime/probe_server.h"

namespace berth::kube {
namespace {

// A stalled leader first stops renewing, so that another takes over, and is later restarted.
constexpr Duration kStallThatEndsRenewal = std::chrono::seconds(10);
constexpr Duration kStallThatFailsHealth = std::chrono::seconds(30);
constexpr Duration kLeaseRequestTimeout = std::chrono::seconds(4);
constexpr Duration kEventFlushTimeout = std::chrono::seconds(2);

std::string ProcessIdentity() {
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  std::random_device random;
  return fmt::format("{}_{:08x}{:08x}", host.data(), random(), random());
}

Client::Observer CountRequests(Metrics& metrics) {
  using Key = std::pair<std::string, int>;
  return [&metrics, counters = std::map<Key, prometheus::Counter*>()](std::string_view method,
                                                                      int status) mutable {
    prometheus::Counter*& counter = counters[Key(method, status)];
    if (counter == nullptr) {
      counter = &metrics.Counter(
          "berth_api_requests_total", "Requests to the API server. Code 0 means no answer.",
          {{"method", std::string(method)}, {"code", std::to_string(status)}});
    }
    counter->Increment();
  };
}

}  // namespace

// Campaigns and renews with a thread and a connection of its own, so that neither a busy main loop
// nor a queue of writes can cost us the Lease.
class Manager::Election {
 public:
  explicit Election(Manager& manager) : manager_(manager) {}

  Result<> Start() {
    ClientConfig config = manager_.client().config();
    config.limits.timeout = kLeaseRequestTimeout;
    auto client = Client::For(std::move(config));
    if (!client) return Fail(client.error());
    client_ = std::move(*client);
    const Heartbeat& heartbeat = manager_.heartbeat_;
    elector_.emplace(loop_, *client_,
                     ElectionOptions{.ns = manager_.options_.ns,
                                     .name = manager_.options_.lease_name,
                                     .identity = manager_.identity_,
                                     .fit_to_lead = [&heartbeat] {
                                       return heartbeat.BeatWithin(kStallThatEndsRenewal);
                                     }});
    thread_.emplace(loop_, Campaign());
    return {};
  }

  void Resign() {
    thread_.reset();
    if (!elector_) return;
    if (const Result<> released = loop_.Run(elector_->Release()); !released) {
      spdlog::warn("cannot release the Lease: {}", released.error().message);
    }
  }

 private:
  Task<> Campaign() {
    Manager* manager = &manager_;
    co_await elector_->Acquire();
    manager->loop_.Post([manager] { manager->elected_.Notify(); });
    const Error cause = co_await elector_->Hold();
    manager->loop_.Post([manager, cause] {
      const ManagerOptions& options = manager->options_;
      manager->Finish(
          Fail("lost the Lease {}/{}: {}", options.ns, options.lease_name, cause.message));
    });
  }

  Manager& manager_;
  Loop loop_;
  std::unique_ptr<Client> client_;
  std::optional<LeaderElector> elector_;
  std::optional<LoopThread> thread_;
};

Result<std::unique_ptr<Manager>> Manager::Create(ClientConfig config, ManagerOptions options) {
  auto client = Client::For(std::move(config));
  if (!client) return Fail(client.error());
  return std::unique_ptr<Manager>(new Manager(std::move(*client), std::move(options)));
}

Manager::Manager(std::unique_ptr<Client> client, ManagerOptions options)
    : options_(std::move(options)),
      identity_(ProcessIdentity()),
      client_(std::move(client)),
      events_(loop_, *client_, metrics_, identity_),
      leader_gauge_(metrics_.Gauge("berth_leader", "1 while this replica leads, otherwise 0.")) {
  client_->Observe(CountRequests(metrics_));
}

Manager::~Manager() = default;

Result<> Manager::Run() {
  ProbeServer probes(metrics_, [this] { return Healthy(); }, [this] { return Ready(); });
  Result<> outcome = probes.Start(options_.http_address);
  for (Service* service : services_) {
    if (outcome) outcome = service->Start();
  }
  if (outcome) {
    Election election(*this);
    outcome = loop_.Run(Supervise(&election));
    if (outcome) election.Resign();
  }
  for (Service* service : services_) service->Stop();
  return outcome;
}

void Manager::Stop() {
  loop_.Post([this] { Finish({}); });
}

Task<Result<>> Manager::Supervise(Election* election) {
  TaskGroup background(loop_);
  background.Spawn(StopOnSignal());
  background.Spawn(heartbeat_.Run());
  background.Spawn(events_.Run());
  for (Reflector* cache : caches_) background.Spawn(cache->Run());
  TaskGroup leader(loop_);
  leader.Spawn(SyncAndLead(election));

  while (!outcome_) co_await finished_.Wait();
  leader.Cancel();
  co_await leader.Join();
  leader_gauge_.Set(0);
  if (outcome_->has_value()) co_await events_.Flush(kEventFlushTimeout);
  background.Cancel();
  co_await background.Join();
  co_return *outcome_;
}

Task<> Manager::StopOnSignal() {
  co_await WaitForTermination();
  spdlog::info("stopping");
  Finish({});
}

Task<> Manager::SyncAndLead(Election* election) {
  for (const Reflector* cache : caches_) {
    while (!cache->Synced()) co_await Sleep(std::chrono::milliseconds(10));
  }
  synced_ = true;
  spdlog::info("caches have synced");

  if (options_.leader_elect) {
    if (Result<> started = election->Start(); !started) co_return Finish(std::move(started));
    co_await elected_.Wait();
    spdlog::info("leading, as {}", identity_);
  }
  leader_gauge_.Set(1);
  TaskGroup work(loop_);
  for (Task<>& task : leader_work_) work.Spawn(std::move(task));
  co_await work.Join();
}

void Manager::Finish(Result<> outcome) {
  if (!outcome_) outcome_ = std::move(outcome);
  finished_.Notify();
}

Result<> Manager::Healthy() const {
  if (!heartbeat_.BeatWithin(kStallThatFailsHealth)) return Fail("the main loop has stalled");
  return {};
}

Result<> Manager::Ready() const {
  if (!synced_) return Fail("caches have not synced");
  for (const Service* service : services_) {
    if (Result<> ready = service->Ready(); !ready) return ready;
  }
  return {};
}

}  // namespace berth::kube
