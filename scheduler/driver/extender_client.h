#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kube/runtime/manager.h"
#include "scheduler/config/extender_config.h"
#include "scheduler/framework/cluster.h"
#include "scheduler/framework/decision.h"

namespace berth::scheduler {

// An object as the API server gave it: extenders read fields that Berth doesn't keep.
struct WholeObject {
  api::ObjectMeta meta;
  std::string json;
};

// Speaks kube-scheduler's extender protocol.
class ExtenderClient {
 public:
  // Tells `cluster` of the extenders, and registers with `manager`. Fails if a certificate or a key
  // can't be used.
  static Result<std::unique_ptr<ExtenderClient>> Create(kube::Manager& manager, Cluster& cluster,
                                                        const std::vector<ExtenderConfig>& configs);

  kube::Task<Result<ExtenderAnswer>> Ask(const ExtenderQuestion* question);

  // Has the extender that binds this pod do so, and doesn't return until the outcome is known.
  // Nothing if the Binding is left to Berth.
  kube::Task<std::optional<Result<>>> Bind(const scheduler::Bind* bind);

 private:
  struct Server {
    ExtenderConfig config;
    std::unique_ptr<kube::HttpClient> http;
  };
  using Cache = std::optional<kube::Informer<WholeObject>>;

  ExtenderClient(kube::Client& client, const Ledger& ledger) : client_(client), ledger_(ledger) {}

  kube::Task<Result<ExtenderAnswer>> JudgeNodes(const ExtenderQuestion* question, std::string pod);
  kube::Task<Result<ExtenderAnswer>> JudgeVictims(const ExtenderQuestion* question,
                                                  std::string pod);
  std::string NodesRequest(const Server& server, std::string_view pod,
                           const std::vector<std::string>& nodes) const;
  std::string VictimsRequest(const Server& server, std::string_view pod,
                             const VictimsByNode& victims) const;
  static kube::Client::Reply Post(const Server* server, std::string verb, std::string body);

  kube::Client& client_;
  const Ledger& ledger_;
  std::vector<Server> servers_;
  Cache nodes_;  // Only if an extender has no cache of its own.
  Cache pods_;
};

}  // namespace berth::scheduler
