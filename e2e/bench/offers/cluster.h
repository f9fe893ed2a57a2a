#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/codec/pod.h"
#include "controllers/offer/node_codec.h"
#include "e2e/playground/audit_log.h"
#include "e2e/playground/site.h"
#include "kube/http/task_group.h"
#include "kube/runtime/informer.h"

namespace berth::bench::offers {

// A real cluster, with an admin's client and watches of its nodes and pods. They run on the
// caller's thread, while it creates or awaits something.
class Cluster {
 public:
  static Result<std::unique_ptr<Cluster>> Start(lab::Site::Options options);

  lab::Site& site() { return *site_; }
  lab::AuditLog& audit_log() { return *audit_log_; }

  // Many at a time.
  Result<> Create(const kube::Target& collection, const std::vector<std::string>& manifests);

  // Each fails once the watches have long been silent.
  Result<> AwaitReadyVirtualNodes(int count);
  Result<> AwaitNoVirtualNodes();
  Result<> AwaitRunningPods(int count);

 private:
  Cluster() = default;
  void StartWatches();
  kube::Task<Result<>> AwaitCount(std::string_view what, std::function<int64_t()> count,
                                  int wanted);

  std::string name_;
  std::unique_ptr<lab::AuditLog> audit_log_;
  std::unique_ptr<lab::Site> site_;
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
  std::optional<kube::Informer<offer::VirtualNode>> virtual_nodes_;
  std::optional<kube::Informer<api::Pod>> running_pods_;
  kube::Signal changed_;
  kube::TaskGroup watches_{loop_};
};

}  // namespace berth::bench::offers
