#include "e2e/bench/manifests.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "e2e/nodes/node_manifest.h"

namespace berth::bench {
namespace {

using nlohmann::json;

constexpr int kImagesInCluster = 200;
constexpr int kImagesOnNode = 50;  // The most that a kubelet reports.

constexpr std::string_view kCloudNodeExtras = R"({
  "metadata": {
    "labels": {
      "beta.kubernetes.io/arch": "amd64", "beta.kubernetes.io/os": "linux",
      "beta.kubernetes.io/instance-type": "standard-4", "kubernetes.io/arch": "amd64",
      "node.kubernetes.io/instance-type": "standard-4", "topology.kubernetes.io/region": "region-1",
      "cloud.example/node-pool": "general-purpose", "cloud.example/capacity-type": "on-demand",
      "cloud.example/machine-image": "image-0123456789abcdef0"},
    "annotations": {
      "node.alpha.kubernetes.io/ttl": "0",
      "volumes.kubernetes.io/controller-managed-attach-detach": "true",
      "csi.volume.kubernetes.io/nodeid": "{\"disk.csi.cloud.example\":\"i-0123456789abcdef0\"}"}},
  "status": {
    "allocatable": {"ephemeral-storage": "95491281146", "hugepages-1Gi": "0", "hugepages-2Mi": "0"},
    "capacity": {"ephemeral-storage": "104779756Ki", "hugepages-1Gi": "0", "hugepages-2Mi": "0"},
    "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
    "nodeInfo": {
      "architecture": "amd64", "operatingSystem": "linux", "osImage": "Debian GNU/Linux 12",
      "kernelVersion": "6.1.0-28-amd64", "containerRuntimeVersion": "containerd://1.7.24",
      "kubeletVersion": "v1.34.3", "machineID": "0123456789abcdef0123456789abcdef",
      "systemUUID": "01234567-89ab-cdef-0123-456789abcdef",
      "bootID": "fedcba98-7654-3210-fedc-ba9876543210"}}})";

constexpr std::string_view kServicePodExtras = R"({
  "metadata": {
    "labels": {
      "app.kubernetes.io/name": "checkout", "app.kubernetes.io/instance": "checkout-production",
      "app.kubernetes.io/version": "4.12.0", "app.kubernetes.io/managed-by": "Helm",
      "pod-template-hash": "7d9c8b6f54"},
    "annotations": {
      "prometheus.io/scrape": "true", "prometheus.io/port": "9090",
      "checksum/config": "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}},
  "spec": {
    "nodeSelector": {"kubernetes.io/os": "linux"},
    "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
    "volumes": [
      {"name": "config", "configMap": {"name": "checkout"}}, {"name": "scratch", "emptyDir": {}}]}})";

constexpr std::string_view kServiceContainer = R"({
  "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": "512Mi"}},
  "ports": [{"name": "http", "containerPort": 8080}],
  "readinessProbe": {"httpGet": {"path": "/ready", "port": "http"}},
  "livenessProbe": {"httpGet": {"path": "/alive", "port": "http"}},
  "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}},
  "volumeMounts": [
    {"name": "config", "mountPath": "/etc/app"}, {"name": "scratch", "mountPath": "/tmp"}]})";

std::string Repository(int image) {
  return fmt::format("registry.example/platform/service-{}", image % kImagesInCluster);
}

json ListedImage(int image) {
  image %= kImagesInCluster;
  return {{"names",
           {fmt::format("{}@sha256:{:064x}", Repository(image), image), Repository(image) + ":v1"}},
          {"sizeBytes", (20 + 3 * image) * 1'000'000}};
}

json ServiceContainer(std::string_view name, int image) {
  json container = json::parse(kServiceContainer);
  container["name"] = name;
  container["image"] = Repository(image) + ":v1";
  for (int i = 0; i < 10; ++i) {
    container["env"].push_back(
        {{"name", fmt::format("SETTING_{}", i)}, {"value", "a value of the usual length"}});
  }
  return container;
}

}  // namespace

std::string NodeName(int number) { return fmt::format("node-{}", number); }

json PlainNode(int number) {
  return json::parse(lab::NodeManifest(
      NodeName(number),
      {.labels = {{"topology.kubernetes.io/zone", fmt::format("zone-{}", number % 3)}}}));
}

json RealisticNode(int number) {
  json node = PlainNode(number);
  node.merge_patch(json::parse(kCloudNodeExtras));
  json& status = node["status"];
  for (int i = 0; i < kImagesOnNode; ++i) status["images"].push_back(ListedImage(number + i));
  for (const char* pressure : {"MemoryPressure", "DiskPressure", "PIDPressure"}) {
    json condition = status["conditions"][0];
    condition.update({{"type", pressure}, {"status", "False"}, {"message", "kubelet has enough"}});
    status["conditions"].push_back(std::move(condition));
  }
  return node;
}

json GpuNode(int number) {
  return json::parse(lab::NodeManifest(
      NodeName(number), {.cpu = "32", .memory = "128Gi", .resources = {{"nvidia.com/gpu", "8"}}}));
}

json PlainPod(std::string_view name, std::string_view cpu, std::string_view memory) {
  const json container = {{"name", "app"},
                          {"image", "app"},
                          {"resources", {{"requests", {{"cpu", cpu}, {"memory", memory}}}}}};
  return {{"metadata", {{"name", name}, {"labels", {{"app", "bench"}}}}},
          {"spec", {{"schedulerName", kSchedulerName}, {"containers", json::array({container})}}}};
}

json RealisticPod(int number) {
  json pod = PlainPod(fmt::format("checkout-7d9c8b6f54-{}", number));
  pod.merge_patch(json::parse(kServicePodExtras));
  pod["spec"]["containers"] = {ServiceContainer("app", number), ServiceContainer("proxy", 0)};
  return pod;
}

nlohmann::json GpuClass() {
  return R"({"metadata": {"name": "gpu"}, "spec": {"selectors": [{"cel": {"expression":
      "device.driver == 'gpu.example.com' && device.attributes['gpu.example.com'].type == 'gpu'"}}]}})"_json;
}

nlohmann::json GpuSlice(int node) {
  const std::string name = NodeName(node);
  nlohmann::json device = R"({"capacity": {"memory": {"value": "80Gi"}}, "attributes": {
      "type": {"string": "gpu"}, "model": {"string": "H100"}, "driverVersion": {"version": "570.86.15"}}})"_json;
  nlohmann::json spec = {{"driver", "gpu.example.com"},
                         {"nodeName", name},
                         {"pool", {{"name", name}, {"generation", 1}, {"resourceSliceCount", 1}}}};
  for (int i = 0; i < 8; ++i) {
    device["name"] = fmt::format("gpu-{}", i);
    device["attributes"]["uuid"]["string"] = fmt::format("GPU-{}-{}", name, i);
    spec["devices"].push_back(device);
  }
  return {{"metadata", {{"name", name}}}, {"spec", spec}};
}

nlohmann::json GpuClaim(int number) {
  nlohmann::json claim = R"({"spec": {"devices": {"requests": [{"name": "gpu", "exactly": {
      "deviceClassName": "gpu", "selectors": [{"cel": {"expression":
      "device.attributes['gpu.example.com'].model == 'H100'"}}]}}]}}})"_json;
  claim["metadata"]["name"] = fmt::format("claim-{}", number);
  return claim;
}

}  // namespace berth::bench
