#include "e2e/autoscaler/cluster_autoscaler.h"

#include <cstdlib>
#include <set>

#include <nlohmann/json.hpp>

#include "base/file.h"
#include "base/text.h"
#include "e2e/lab/paths.h"
#include "e2e/lab/port.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"

namespace berth::e2e {
namespace {

constexpr std::string_view kProviderConfig = R"({
  "apiVersion": "v1alpha1", "readNodesFrom": "configmap", "configmap": {"name": "kwok-templates"},
  "nodegroups": {"fromNodeLabelKey": "group"}, "nodes": {"skipTaint": true}})";

std::string Templates(const std::vector<NodeGroup>& groups) {
  nlohmann::json list = {{"apiVersion", "v1"}, {"kind", "List"}};
  for (NodeGroup group : groups) {
    group.node.labels["group"] = group.name;
    group.node.annotations["cluster-autoscaler.kwok.nodegroup/max-count"] = "20";
    nlohmann::json node = nlohmann::json::parse(lab::NodeManifest(group.name, group.node));
    node["metadata"]["labels"].erase("kubernetes.io/hostname");
    if (!group.taint.empty())
      node["spec"]["taints"].push_back({{"key", group.taint}, {"effect", "NoSchedule"}});
    list["items"].push_back(std::move(node));
  }
  return list.dump();
}

size_t CountScans(const std::string& log) {
  return std::ranges::count_if(
      Split(log, '\n'), [](std::string_view it) { return it.ends_with("Starting main loop"); });
}

}  // namespace

Result<std::unique_ptr<ClusterAutoscaler>> ClusterAutoscaler::Start(
    const lab::ControlPlane& cluster, const std::string& ns, const std::vector<NodeGroup>& groups) {
  const char* program = std::getenv("AUTOSCALER");
  if (program == nullptr || *program == '\0')
    return Fail("AUTOSCALER must name a cluster-autoscaler binary");
  const lab::Kubectl kubectl = cluster.kubectl().In(ns);
  const std::string kubeconfig = cluster.kubeconfig();
  auto it = std::make_unique<ClusterAutoscaler>();
  it->log_ = cluster.files() / (ns + "-autoscaler.log");
  it->nodes_seen_ = cluster.files() / (ns + "-nodes.log");

  Result<> started =
      lab::Succeeded(kubectl({"create", "configmap", "kwok-provider-config",
                              fmt::format("--from-literal=config={}", kProviderConfig)}));
  if (started)
    started = lab::Succeeded(kubectl({"create", "configmap", "kwok-templates",
                                      "--from-literal=templates=" + Templates(groups)}));
  if (started) {
    started = lab::Keep(
        lab::Process::Start({*lab::KubernetesAssets() / "kubectl", "--kubeconfig", kubeconfig,
                             "get", "nodes", "--selector=group", "--watch", "--output=name"},
                            it->nodes_seen_),
        it->watch_);
  }
  if (started) {
    started = lab::Keep(
        lab::Process::Start(
            {"env", "KWOK_PROVIDER_MODE=local", "POD_NAMESPACE=" + ns, "KUBECONFIG=" + kubeconfig,
             program, "--cloud-provider=kwok", "--kubeconfig=" + kubeconfig, "--namespace=" + ns,
             "--leader-elect=false", fmt::format("--address=127.0.0.1:{}", lab::FreePort()),
             "--v=4", "--scan-interval=500ms", "--kube-client-qps=100", "--kube-client-burst=100",
             "--expander=least-waste", "--scale-down-unneeded-time=3s",
             "--scale-down-delay-after-add=3s", "--unremovable-node-recheck-timeout=1s",
             "--node-delete-delay-after-taint=1s"},
            it->log_),
        it->process_);
  }
  if (!started) return Fail(started.error());
  if (!it->WaitForScans(1)) return Fail("Cluster Autoscaler does not start:\n{}", it->Log());
  return it;
}

std::vector<std::string> ClusterAutoscaler::Bought() const {
  const std::string seen = ReadFile(nodes_seen_).value_or("");
  const auto lines = Split(seen, '\n');
  constexpr std::string_view kPrefix = "node/";
  std::vector<std::string> groups;
  for (const std::string_view it : std::set(lines.begin(), lines.end())) {
    if (it.starts_with(kPrefix))
      groups.emplace_back(it.substr(0, it.rfind('-')).substr(kPrefix.size()));
  }
  return groups;
}

bool ClusterAutoscaler::WaitForScans(int count) const {
  const size_t goal = CountScans(Log()) + count;
  return lab::WaitUntil([&] { return CountScans(Log()) >= goal; });
}

std::string ClusterAutoscaler::Log() const { return ReadFile(log_).value_or(""); }

}  // namespace berth::e2e
