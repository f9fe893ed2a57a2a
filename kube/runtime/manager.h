#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

#include "base/result.h"
#include "kube/client/client.h"
#include "kube/http/message.h"
#include "kube/http/task_group.h"
#include "kube/runtime/caches.h"
#include "kube/runtime/event_recorder.h"
#include "kube/runtime/heartbeat.h"
#include "kube/runtime/informer.h"
#include "kube/runtime/metrics.h"
#include "kube/runtime/service.h"
#include "kube/runtime/version_poller.h"

namespace berth::kube {

class Election;

struct ManagerOptions {
  std::string ns = "berth-system";
  std::string lease_name = "berth";
  bool leader_elect = true;
  HostPort http_address;  // For /healthz, /readyz and /metrics.
};

// Owns the main loop and what its parts share, and runs them in order: probes, services, caches,
// election, the leader's work. Construct the parts after it, let them register, then call Run.
class Manager {
 public:
  static Result<std::unique_ptr<Manager>> Create(ClientConfig config, ManagerOptions options);
  ~Manager();

  const ManagerOptions& options() const { return options_; }
  Loop& loop() { return loop_; }
  Client& client() { return *client_; }
  Metrics& metrics() { return metrics_; }
  EventRecorder& events() { return events_; }

  // The API server's. It is asked for before anybody leads, and then every five minutes.
  const api::ServerVersion& server_version() const { return version_poller_.version(); }
  void OnServerVersion(VersionPoller::Handler handler) {
    version_poller_.OnChange(std::move(handler));
  }

  // The one informer of all objects of a kind, which every part shares.
  template <typename T>
  Informer<T>& Shared() {
    std::unique_ptr<Reflector>& informer = shared_[typeid(T)];
    if (!informer) {
      informer = std::make_unique<Informer<T>>(client());
      AddCache(*informer);
    }
    return static_cast<Informer<T>&>(*informer);
  }

  // Runs a part's own informer on every replica. Nobody leads before it has synced.
  void AddCache(Reflector& cache) { caches_.Add(cache); }
  void AddService(Service& service) { services_.push_back(&service); }

  // Starts `work` once this replica leads, and cancels it before the Lease is given up. By then
  // the caches have all that the last leader did, and client() writes nothing while the Lease has
  // lapsed.
  void WhileLeading(Task<> work) { leader_work_.push_back(std::move(work)); }

  // Runs, once, until SIGTERM, SIGINT or Stop. Fails if it can't start or loses the Lease. Every
  // task and service has ended when it returns.
  Result<> Run();

  // From any thread.
  void Stop();

 private:
  Manager(std::unique_ptr<Client> client, ManagerOptions options);
  std::unique_ptr<Election> MakeElection();
  Task<Result<>> Supervise();
  Task<> StopOnSignal();
  Task<> SyncAndLead();
  Task<> ShowLeadership();
  void Finish(Result<> outcome);
  HttpResponse AnswerProbe(const HttpRequest& request) const;  // On the probes' thread.
  Result<> Healthy() const;
  Result<> Ready() const;

  ManagerOptions options_;
  std::string identity_;
  Loop loop_;
  Metrics metrics_;
  std::unique_ptr<Client> client_;
  VersionPoller version_poller_{*client_};
  EventRecorder events_;
  prometheus::Gauge& leader_gauge_;
  Heartbeat heartbeat_;
  std::map<std::type_index, std::unique_ptr<Reflector>> shared_;
  Caches caches_{loop_};
  std::vector<Service*> services_;
  std::vector<Task<>> leader_work_;
  std::atomic<bool> synced_ = false;
  std::optional<Result<>> outcome_;
  Signal elected_;
  Signal finished_;
  std::unique_ptr<Election> election_;  // Last, as its thread uses the others.
};

}  // namespace berth::kube
