#include "e2e/nodes/simulated_nodes.h"

#include <unordered_map>

#include "api/autoscaling.h"
#include "controllers/offer/node_codec.h"
#include "e2e/nodes/node_manifest.h"
#include "e2e/nodes/simulated_pod.h"
#include "kube/client/kubeconfig.h"
#include "kube/http/loop_thread.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/informer.h"

namespace berth::lab {
namespace {

// A simulated node is written just as a virtual one is.
using SimulatedNode = offer::VirtualNode;

constexpr Duration kLeaseInterval = std::chrono::seconds(10);
constexpr int kKubeletWorkers = 8;

// An object that has changed or gone comes back through the watch, if at all.
Result<kube::Requeue> RequeueAfter(const Result<std::string>& reply, kube::Requeue next) {
  if (reply || kube::IsStale(reply.error())) return next;
  return Fail(reply.error());
}

class Kubelets final : public SimulatedNodes {
 public:
  Kubelets(std::unique_ptr<kube::Client> client, Duties duties)
      : duties_(duties), client_(std::move(client)) {
    nodes_.OnChange([this](const auto& old, const auto& now) { OnNode(old, now); });
    pods_.OnChange([this](const auto& old, const auto& now) { OnPod(old, now); });
    thread_.emplace(loop_, Run());
  }

 private:
  kube::Task<> Run() {
    tasks_.Spawn(nodes_.Run());
    tasks_.Spawn(pods_.Run());
    tasks_.Spawn(node_work_.Run());
    tasks_.Spawn(pod_work_.Run());
    co_await tasks_.Join();
  }

  void OnNode(const kube::Informer<SimulatedNode>::Ptr& old,
              const kube::Informer<SimulatedNode>::Ptr& now) {
    if (!now) return;
    if (duties_ == Duties::kAll) node_work_.Enqueue(now->meta.name);
    if (old) return;
    for (const auto& [key, pod] : pods_.objects()) {
      if (pod->node == now->meta.name) pod_work_.Enqueue(key);
    }
  }

  void OnPod(const kube::Informer<SimulatedPod>::Ptr& old,
             const kube::Informer<SimulatedPod>::Ptr& now) {
    if (!now) {
      stage_began_.erase(old->meta.Key());
      return;
    }
    if (!old || old->phase != now->phase || old->meta.deleted != now->meta.deleted) {
      stage_began_[now->meta.Key()] = Now();
    }
    pod_work_.Enqueue(now->meta.Key());
  }

  kube::Task<Result<kube::Requeue>> KeepAlive(std::string name) {
    const auto node = nodes_.Find(name);
    if (!node) co_return kube::kDone;
    const std::string lease = offer::EncodeNodeLease(node->meta, Now());
    Result<std::string> reply = co_await client_->Patch(
        {offer::kNodeLeaseKind, offer::kNodeLeaseNamespace, name}, kube::PatchType::kApply, lease);

    // An autoscaler makes its nodes from one template.
    if (reply && !node->meta.labels.contains(api::kHostnameLabel)) {
      reply = co_await client_->Patch({SimulatedNode::kKind, node->meta}, kube::PatchType::kMerge,
                                      fmt::format(R"({{"metadata": {{"labels": {{"{}": "{}"}}}}}})",
                                                  api::kHostnameLabel, name));
    }

    // After an outage, the controller manager may have marked it Unknown.
    SimulatedNode ready = *node;
    api::SetCondition(ready.status.conditions, {"Ready", "True", "Simulated"}, Now());
    if (const auto patch = offer::EncodeNodeStatusPatch(*node, ready); patch && reply) {
      reply = co_await client_->Patch({SimulatedNode::kKind, node->meta, "status"},
                                      kube::PatchType::kStrategic, *patch);
    }
    co_return RequeueAfter(reply, Now() + kLeaseInterval);
  }

  kube::Task<Result<kube::Requeue>> Advance(std::string key) {
    const auto pod = pods_.Find(key);
    const auto step = pod && nodes_.Find(pod->node) ? NextStep(*pod) : std::nullopt;
    if (!step) co_return kube::kDone;
    if (const Time due = stage_began_.at(key) + step->after; due > Now()) co_return due;

    Result<std::string> reply;
    if (step->action == PodStep::Action::kRemove) {
      const std::string at_once = kube::DeleteOnly(pod->meta.uid, 0);
      reply = co_await client_->Delete({SimulatedPod::kKind, pod->meta}, at_once);
    } else {
      reply = co_await client_->Patch({SimulatedPod::kKind, pod->meta, "status"},
                                      kube::PatchType::kStrategic,
                                      EncodePodStatus(*pod, step->action, Now()));
    }
    co_return RequeueAfter(reply, kube::kDone);
  }

  Duties duties_;
  kube::Loop loop_;
  kube::Metrics metrics_;
  std::unique_ptr<kube::Client> client_;
  kube::Informer<SimulatedNode> nodes_{*client_, {.labels = std::string(kSimulatedLabel)}};
  kube::Informer<SimulatedPod> pods_{*client_, {.fields = "spec.nodeName!="}};
  std::unordered_map<std::string, Time> stage_began_;  // By the pod's key.
  kube::Controller node_work_{loop_, metrics_, "simulated_node", kKubeletWorkers,
                              [this](std::string name) { return KeepAlive(std::move(name)); }};
  kube::Controller pod_work_{loop_, metrics_, "simulated_pod", kKubeletWorkers,
                             [this](std::string key) { return Advance(std::move(key)); }};
  kube::TaskGroup tasks_{loop_};
  std::optional<kube::LoopThread> thread_;
};

}  // namespace

Result<std::unique_ptr<SimulatedNodes>> SimulatedNodes::Start(
    const std::filesystem::path& kubeconfig, Duties duties) {
  auto client = kube::LoadConfig({.kubeconfig = kubeconfig}).and_then(kube::Client::For);
  if (!client) return Fail(client.error());
  return std::make_unique<Kubelets>(std::move(*client), duties);
}

}  // namespace berth::lab
