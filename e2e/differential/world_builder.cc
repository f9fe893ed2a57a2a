#include "e2e/differential/world_builder.h"

#include "api/codec/yaml.h"
#include "base/check.h"
#include "e2e/differential/pod_generator.h"

namespace berth::differential {
namespace {

const std::string kStorageApi = "/apis/storage.k8s.io/v1";
const std::string kDriver = "disk.example.com";

}  // namespace

std::string JsonOf(const std::string& fields) {
  const auto documents = codec::YamlToJson("{" + fields + "}");
  if (!documents) Die((documents.error().message + ": " + fields).c_str());
  return documents->front().json;
}

WorldBuilder::WorldBuilder(uint32_t seed, const std::vector<std::string>& namespaces, int nodes)
    : dice_(seed), nodes_(nodes) {
  for (const std::string& ns : namespaces) {
    Add("/api/v1/namespaces", "name: " + ns + ", labels: {team: " + dice_.Pick({"a", "b"}) + "}",
        "");
  }
  Add("/apis/node.k8s.io/v1/runtimeclasses", "name: boxed",
      "handler: boxed, overhead: {podFixed: {cpu: 120m, memory: 64Mi}}");
  for (int i = 0; i < nodes; ++i) AddNode(fmt::format("node-{}", i));
}

void WorldBuilder::Add(const std::string& collection, const std::string& metadata,
                       const std::string& fields, const std::string& status) {
  world_.objects.push_back({collection, JsonOf("metadata: {" + metadata + "}, " + fields),
                            status.empty() ? "" : JsonOf("status: {" + status + "}")});
}

void WorldBuilder::AddNode(const std::string& name) {
  const std::string labels =
      "kubernetes.io/hostname: " + name + ", " +
      dice_.Maybe(90, "topology.kubernetes.io/zone: " + dice_.Pick({"z0", "z1", "z2"})) +
      dice_.Maybe(75, fmt::format("rack: r{}", dice_.Between(0, 5))) +
      dice_.Maybe(80, "disk: " + dice_.Pick({"ssd", "hdd"})) +
      fmt::format("generation: '{}'", dice_.Between(1, 8));
  const std::string taints = dice_.Maybe(10, "{key: gpu, effect: NoSchedule}") +
                             dice_.Maybe(8, "{key: team, value: a, effect: NoExecute}") +
                             dice_.Maybe(25, "{key: spot, effect: PreferNoSchedule}") +
                             dice_.Maybe(15, "{key: old, effect: PreferNoSchedule}");
  const std::string images =
      dice_.Maybe(50, "{names: ['app:latest', 'app:v2'], sizeBytes: 700000000}") +
      dice_.Maybe(30, "{names: ['store.test:5000/db:latest'], sizeBytes: 3000000000}") +
      dice_.Maybe(60, "{names: ['tool:v1'], sizeBytes: 45000000}");
  const std::string room =
      fmt::format("cpu: {}, memory: {}, pods: {}, ephemeral-storage: 50Gi, {}",
                  dice_.Pick({"4", "7900m", "16"}), dice_.Pick({"8Gi", "30G", "64Gi"}),
                  dice_.Pick({"5", "110", "110", "110"}), dice_.Maybe(30, "example.com/gpu: 4"));
  Add("/api/v1/nodes", "name: " + name + ", labels: {" + labels + "}",
      "spec: {" + dice_.Maybe(8, "unschedulable: true") + "taints: [" + taints +
          "]}, status: {capacity: {" + room + "}, images: [" + images + "]}");
}

void WorldBuilder::AddStorage() {
  const std::string waits = "volumeBindingMode: WaitForFirstConsumer, provisioner: ";
  Add(kStorageApi + "/storageclasses", "name: local", waits + "kubernetes.io/no-provisioner");
  Add(kStorageApi + "/storageclasses", "name: made",
      waits + kDriver +
          ", allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, "
          "values: [z0, z1]}]}]");
  Add(kStorageApi + "/csidrivers", "name: " + kDriver, "spec: {storageCapacity: true}");
  for (const std::string zone : {"z0", "z1"}) {
    Add(kStorageApi + "/namespaces/blue/csistoragecapacities", "name: " + zone,
        "storageClassName: made, nodeTopology: {matchLabels: {topology.kubernetes.io/zone: " +
            zone + "}}, capacity: " + dice_.Pick({"5Gi", "50Gi"}));
  }
  for (int i = 0; i < nodes_; ++i) {
    Add(kStorageApi + "/csinodes", fmt::format("name: node-{}", i),
        fmt::format("spec: {{drivers: [{{name: {}, nodeID: n{}, allocatable: {{count: {}}}}}]}}",
                    kDriver, i, dice_.Between(1, 3)));
    AddVolume(fmt::format("local-{}", i), "",
              fmt::format("storageClassName: local, capacity: {{storage: {}Gi}}, accessModes: "
                          "[ReadWriteOnce], ",
                          1 + i) +
                  Confined("kubernetes.io/hostname", NodeName(dice_)));
  }
}

std::string WorldBuilder::Confined(const std::string& key, const std::string& value) {
  return "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: " + key +
         ", operator: In, values: [" + value + "]}]}]}}, ";
}

void WorldBuilder::AddVolume(const std::string& name, const std::string& labels,
                             const std::string& spec) {
  Add("/api/v1/persistentvolumes", "name: " + name + ", labels: {" + labels + "}",
      "spec: {" + spec + "csi: {driver: " + kDriver + ", volumeHandle: " + name + "}}");
}

std::string WorldBuilder::Claim(const std::string& ns, const std::string& name) {
  if (dice_.Chance(3)) return "missing";
  // kube-scheduler looks for two volumes if a pod mounts one unbound claim twice; Berth does not.
  if (name.ends_with("v0") && dice_.Chance(25) && last_claim_.contains(ns)) return last_claim_[ns];
  std::string spec =
      "storageClassName: " + dice_.Pick({"local", "made", "local", "made", "''"}) + ", ";
  std::string modes = "accessModes: [ReadWriteOnce], ";
  if (dice_.Chance(40)) {
    modes = "accessModes: [" + dice_.Pick({"ReadWriteOnce", "ReadWriteOncePod"}) + "], ";
    spec = "storageClassName: fixed, volumeName: " + name + ", ";
    AddVolume(name, dice_.Maybe(40, "topology.kubernetes.io/zone: " + dice_.Pick({"z0", "z1__z2"})),
              modes + "storageClassName: fixed, capacity: {storage: 99Gi}, " +
                  (dice_.Chance(50) ? Confined("disk", dice_.Pick({"ssd", "hdd"})) : ""));
  }
  Add("/api/v1/namespaces/" + ns + "/persistentvolumeclaims", "name: " + name,
      fmt::format("spec: {{{}{}resources: {{requests: {{storage: {}Gi}}}}}}", spec, modes,
                  dice_.Between(1, 20)));
  return last_claim_[ns] = name;
}

std::string WorldBuilder::Volumes(const std::string& ns, const std::string& pod, int percent) {
  int count = 0;
  const auto volume = [&] {
    const std::string name = fmt::format("v{}", count++);
    if (dice_.Chance(20)) {
      return "{name: " + name +
             ", iscsi: {targetPortal: 127.0.0.1, lun: 0, iqn: 'iqn.2001-04.test.disk:a', " +
             dice_.Maybe(50, "readOnly: true") + "}}";
    }
    return "{name: " + name +
           ", persistentVolumeClaim: {claimName: " + Claim(ns, pod + "-" + name) + "}}";
  };
  return dice_.Chance(percent) ? "volumes: " + dice_.List(1, 2, volume) + ", " : "";
}

}  // namespace berth::differential
