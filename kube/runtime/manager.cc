#include "kube/runtime/manager.h"

#include <unistd.h>

#include <array>
#include <random>

#include <spdlog/spdlog.h>

#include "kube/http/server_thread.h"
#include "kube/runtime/election.h"

namespace berth::kube {
namespace {

// A stalled leader first stops renewing, so that another takes over, and is later restarted.
constexpr Duration kStallThatEndsRenewal = std::chrono::seconds(10);
constexpr Duration kStallThatFailsHealth = std::chrono::seconds(30);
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
      leader_gauge_(metrics_.Gauge("berth_leader", "1 while this replica leads, otherwise 0.")),
      election_(MakeElection()) {
  client_->Observe(CountRequests(metrics_));
  client_->Fence([this] { return election_->HasLapsed(); });
}

std::unique_ptr<Election> Manager::MakeElection() {
  const ElectionOptions options{
      .ns = options_.ns, .name = options_.lease_name, .identity = identity_, .fit_to_lead = [this] {
        return heartbeat_.BeatWithin(kStallThatEndsRenewal);
      }};
  const auto on_lost = [this](const Error& cause) {
    loop_.Post([this, cause] {
      Finish(Fail("lost the Lease {}/{}: {}", options_.ns, options_.lease_name, cause.message));
    });
  };
  // Watches are silent by nature, so it is the Lease's steady requests that notice a dead link.
  const auto on_silence = [this] { loop_.Post([this] { client_->DropConnections(); }); };
  const auto on_won = [this] { loop_.Post([this] { elected_.Notify(); }); };
  return std::make_unique<Election>(options, Election::Hooks{on_won, on_lost, on_silence});
}

Manager::~Manager() = default;

Result<> Manager::Run() {
  // On a thread of its own, so that a busy main loop is not taken for a dead one.
  ServerThread probes;
  Result<> outcome =
      probes.Start(options_.http_address, std::bind_front(&Manager::AnswerProbe, this));
  if (outcome) {
    spdlog::info("serving /healthz, /readyz and /metrics on {}", probes.address().ToString());
  }
  for (Service* service : services_) {
    if (outcome) outcome = service->Start();
  }
  if (outcome) outcome = loop_.Run(Supervise());
  for (Service* service : services_) service->Stop();
  return outcome;
}

void Manager::Stop() {
  loop_.Post([this] { Finish({}); });
}

Task<Result<>> Manager::Supervise() {
  TaskGroup background(loop_);
  background.Spawn(StopOnSignal());
  background.Spawn(heartbeat_.Run());
  background.Spawn(events_.Run());
  background.Spawn(version_poller_.Run());
  background.Spawn(caches_.Run());
  TaskGroup leader(loop_);
  leader.Spawn(SyncAndLead());

  while (!outcome_) co_await finished_.Wait();
  leader.Cancel();
  co_await leader.Join();
  leader_gauge_.Set(0);
  if (outcome_->has_value()) {
    election_->Resign();
    co_await events_.Flush(kEventFlushTimeout);
  }
  background.Cancel();
  co_await background.Join();
  co_return *outcome_;
}

Task<> Manager::StopOnSignal() {
  co_await WaitForTermination();
  spdlog::info("stopping");
  Finish({});
}

Task<> Manager::SyncAndLead() {
  co_await version_poller_.UntilAsked();
  co_await caches_.UntilFresh();
  synced_ = true;
  spdlog::info("caches have synced");

  if (options_.leader_elect) {
    if (Result<> started = election_->Start(client_->config()); !started) {
      co_return Finish(std::move(started));
    }
    co_await elected_.Wait();
    // Our watches may have missed the last leader's work, whose room we would give out again.
    if (election_->FollowsAnother()) caches_.Refresh();
    co_await caches_.UntilFresh();
    spdlog::info("leading, as {}", identity_);
  }
  TaskGroup work(loop_);
  work.Spawn(ShowLeadership());
  for (Task<>& task : leader_work_) work.Spawn(std::move(task));
  co_await work.Join();
}

Task<> Manager::ShowLeadership() {
  while (true) {
    leader_gauge_.Set(election_->HasLapsed() ? 0 : 1);
    co_await Sleep(std::chrono::seconds(1));
  }
}

void Manager::Finish(Result<> outcome) {
  if (!outcome_) outcome_ = std::move(outcome);
  finished_.Notify();
}

HttpResponse Manager::AnswerProbe(const HttpRequest& request) const {
  const std::string path = request.target.substr(0, request.target.find('?'));
  if (path == "/metrics") {
    return {200, {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}, metrics_.Render()};
  }
  if (path != "/healthz" && path != "/readyz") {
    return TextResponse(404, "try /healthz, /readyz or /metrics\n");
  }
  const Result<> state = path == "/healthz" ? Healthy() : Ready();
  return state ? TextResponse(200, "ok\n") : TextResponse(503, state.error().message + "\n");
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
