#include "e2e/bench/offers/cluster.h"

#include <algorithm>

#include "e2e/bench/write.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"
#include "kube/client/kubeconfig.h"

namespace berth::bench::offers {
namespace {

bool IsReady(const offer::VirtualNode& node) {
  const api::Condition* ready = api::FindCondition(node.status.conditions, "Ready");
  return ready != nullptr && ready->IsTrue();
}

}  // namespace

Result<std::unique_ptr<Cluster>> Cluster::Start(lab::Site::Options options) {
  std::unique_ptr<Cluster> cluster(new Cluster);
  cluster->name_ = options.control_plane.name;
  Result<> started = lab::Keep(lab::AuditLog::Create(), cluster->audit_log_);
  if (started) {
    options.control_plane.api_server_flags = cluster->audit_log_->ApiServerFlags();
    started = lab::Keep(lab::Site::Start(options), cluster->site_);
  }
  if (started) {
    const auto admin = kube::LoadConfig({.kubeconfig = cluster->site_->cluster->kubeconfig()});
    started = lab::Keep(admin.and_then(kube::Client::For), cluster->client_);
  }
  if (!started) return Fail(started.error());
  cluster->StartWatches();
  return cluster;
}

void Cluster::StartWatches() {
  const auto notify = [this](const auto& /*old*/, const auto& /*now*/) { changed_.Notify(); };
  virtual_nodes_.emplace(*client_, kube::Selection{.labels = "liqo.io/type=virtual-node"});
  virtual_nodes_->OnChange(notify);
  watches_.Spawn(virtual_nodes_->Run());
  running_pods_.emplace(*client_, kube::Selection{.fields = "status.phase=Running"});
  running_pods_->OnChange(notify);
  watches_.Spawn(running_pods_->Run());
}

Result<> Cluster::Create(const kube::Target& collection,
                         const std::vector<std::string>& manifests) {
  std::vector<Write> creations;
  creations.reserve(manifests.size());
  for (const std::string& manifest : manifests) creations.push_back({collection, manifest});
  return lab::Succeeded(SendAll(loop_, *client_, std::move(creations)));
}

Result<> Cluster::AwaitReadyVirtualNodes(int count) {
  const auto ready = [this] {
    return std::ranges::count_if(virtual_nodes_->objects(),
                                 [](const auto& entry) { return IsReady(*entry.second); });
  };
  return loop_.Run(AwaitCount("Ready virtual nodes", ready, count));
}

Result<> Cluster::AwaitNoVirtualNodes() {
  const auto nodes = [this] { return std::ssize(virtual_nodes_->objects()); };
  return loop_.Run(AwaitCount("virtual nodes", nodes, 0));
}

Result<> Cluster::AwaitRunningPods(int count) {
  const auto running = [this] { return std::ssize(running_pods_->objects()); };
  return loop_.Run(AwaitCount("Running pods", running, count));
}

kube::Task<Result<>> Cluster::AwaitCount(std::string_view what, std::function<int64_t()> count,
                                         int wanted) {
  while (count() != wanted) {
    const bool changed = co_await changed_.WaitFor(lab::kPatience);
    if (!changed) co_return Fail("the {} stays at {} {}, not {}", name_, count(), what, wanted);
  }
  co_return Result<>();
}

}  // namespace berth::bench::offers
