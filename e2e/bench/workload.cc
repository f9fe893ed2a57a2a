#include "e2e/bench/workload.h"

#include <vector>

#include "api/node.h"
#include "api/pod.h"
#include "e2e/nodes/node_manifest.h"
#include "kube/client/client.h"
#include "kube/http/task_group.h"

namespace berth::bench {
namespace {

constexpr std::string_view kPlainPod = R"({{
  "metadata": {{"name": "pod-{}", "labels": {{"app": "bench"}}}},
  "spec": {{"schedulerName": "{}", "containers": [{{
    "name": "app", "image": "app",
    "resources": {{"requests": {{"cpu": "100m", "memory": "500Mi"}}}}}}]}}}})";

kube::Task<> CreateObject(kube::Client* client, kube::Target collection, std::string manifest,
                          Result<>* outcome) {
  const Result<std::string> created = co_await client->Create(collection, std::move(manifest));
  if (!created) *outcome = Fail(created.error());
}

}  // namespace

Result<> CreateWorkload(const kube::ClientConfig& cluster, const Workload& workload,
                        std::string_view scheduler_name) {
  kube::Loop loop;
  const auto client = kube::Client::For(cluster);
  if (!client) return Fail(client.error());

  Result<> outcome;
  kube::TaskGroup requests(loop);
  for (int i = 0; i < workload.nodes; ++i) {
    const lab::NodeOptions options{
        .labels = {{"topology.kubernetes.io/zone", fmt::format("zone-{}", i % 3)}}};
    requests.Spawn(CreateObject(client->get(), api::Node::kKind,
                                lab::NodeManifest(fmt::format("node-{}", i), options), &outcome));
  }
  for (int i = 0; i < workload.pods; ++i) {
    requests.Spawn(CreateObject(client->get(), {api::Pod::kKind, "default"},
                                fmt::format(kPlainPod, i, scheduler_name), &outcome));
  }
  loop.Run(requests.Join());
  return outcome;
}

}  // namespace berth::bench
