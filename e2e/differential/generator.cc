#include "e2e/differential/generator.h"

#include <map>

#include "api/codec/yaml.h"
#include "api/time.h"
#include "base/check.h"
#include "e2e/differential/pod_generator.h"

namespace berth::differential {
namespace {

const std::vector<std::string> kNamespaces = {"blue", "green", "red"};
const std::string kStorageApi = "/apis/storage.k8s.io/v1";
const std::string kDriver = "disk.example.com";

std::string JsonOf(const std::string& fields) {
  const auto documents = codec::YamlToJson("{" + fields + "}");
  if (!documents) Die((documents.error().message + ": " + fields).c_str());
  return documents->front().json;
}

class WorldBuilder {
 public:
  explicit WorldBuilder(uint32_t seed) : dice_(seed) {
    for (const std::string& ns : kNamespaces) {
      Add("/api/v1/namespaces", "name: " + ns + ", labels: {team: " + dice_.Pick({"a", "b"}) + "}",
          "");
    }
    Add("/apis/node.k8s.io/v1/runtimeclasses", "name: boxed",
        "handler: boxed, overhead: {podFixed: {cpu: 120m, memory: 64Mi}}");
    for (int i = 0; i < kNodes; ++i) AddNode(fmt::format("node-{}", i));
  }

  World Placement(int pods) && {
    world_.profile = Profile();
    world_.most_placed = 30;
    AddGroups();
    AddStorage();
    for (int i = 0; i < 40; ++i) AddResident(fmt::format("old-{}", i), "", 15);
    for (int i = 0; i < pods; ++i) {
      const std::string name = fmt::format("pod-{}", i);
      const std::string ns = dice_.Pick(kNamespaces);
      world_.pods.push_back(Pod(ns, name,
                                Containers(dice_) + NodeConstraints(dice_, 25) +
                                    SpreadConstraints(dice_, 30) + Volumes(ns, name)));
    }
    // The dice seldom give a stated zero beside an unstated request, under pod-level requests.
    for (int i = 0; i < 4; ++i) {
      world_.objects.push_back(Pod("blue", fmt::format("zero-{}", i),
                                   "nodeName: " + NodeName(dice_) + ", resources: {requests: {" +
                                       (i % 2 == 0 ? "cpu: 1" : "memory: 1Gi") +
                                       "}}, containers: ["
                                       "{name: a, image: app, resources: {requests: {cpu: 0, "
                                       "memory: 0}}}, {name: b, image: app}]"));
    }
    return std::move(world_);
  }

  World Preemption(int pods) && {
    world_.profile = "{}";
    for (const int value : {-5, 0, 10, 20, 100}) {
      Add("/apis/scheduling.k8s.io/v1/priorityclasses", fmt::format("name: p{}", value),
          fmt::format("value: {}", value));
    }
    for (const std::string& ns : kNamespaces) {
      for (const std::string app : {"web", "db"}) {
        Add("/apis/policy/v1/namespaces/" + ns + "/poddisruptionbudgets", "name: " + app,
            "spec: {minAvailable: 1, selector: {matchLabels: {app: " + app + "}}}",
            fmt::format("disruptionsAllowed: {}", dice_.Between(0, 1)));
      }
    }
    for (int i = 0; i < 10 * kNodes; ++i) {
      AddResident(fmt::format("old-{}", i),
                  "priorityClassName: " + dice_.Pick({"p-5", "p0", "p0", "p10", "p20"}) + ", ", 2);
      world_.objects.back().terminating = false;
    }
    for (int i = 0; i < pods; ++i) {
      world_.pods.push_back(
          Pod(dice_.Pick(kNamespaces), fmt::format("pod-{}", i),
              fmt::format("priorityClassName: {}, containers: [{{name: c, image: app, resources: "
                          "{{requests: {{cpu: {}, memory: {}Gi}}}}}}], ",
                          dice_.Pick({"p0", "p10", "p20", "p100", "p100"}), dice_.Between(9, 15),
                          dice_.Between(2, 30)) +
                  NodeConstraints(dice_, 15) + SpreadConstraints(dice_, 15)));
    }
    return std::move(world_);
  }

 private:
  void Add(const std::string& collection, const std::string& metadata, const std::string& fields,
           const std::string& status = "") {
    world_.objects.push_back({collection, JsonOf("metadata: {" + metadata + "}, " + fields),
                              status.empty() ? "" : JsonOf("status: {" + status + "}")});
  }

  void AddNode(const std::string& name) {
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

  // What the default spread constraints go by.
  void AddGroups() {
    for (const std::string& ns : kNamespaces) {
      Add("/api/v1/namespaces/" + ns + "/services", "name: front",
          "spec: {clusterIP: None, selector: {tier: front}}");
      const std::string pods =
          "template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: app}]}}";
      for (const std::string plural : {"replicasets", "statefulsets"}) {
        Add("/apis/apps/v1/namespaces/" + ns + "/" + plural, "name: web",
            "spec: {selector: {matchLabels: {app: web}}, " + pods + "}");
      }
      Add("/api/v1/namespaces/" + ns + "/replicationcontrollers", "name: web",
          "spec: {" + pods + "}");
    }
  }

  void AddStorage() {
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
    for (int i = 0; i < kNodes; ++i) {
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

  static std::string Confined(const std::string& key, const std::string& value) {
    return "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: " + key +
           ", operator: In, values: [" + value + "]}]}]}}, ";
  }

  void AddVolume(const std::string& name, const std::string& labels, const std::string& spec) {
    Add("/api/v1/persistentvolumes", "name: " + name + ", labels: {" + labels + "}",
        "spec: {" + spec + "csi: {driver: " + kDriver + ", volumeHandle: " + name + "}}");
  }

  // Adds a claim, or reuses the namespace's last one, and returns its name.
  std::string Claim(const std::string& ns, const std::string& name) {
    if (dice_.Chance(3)) return "missing";
    // kube-scheduler looks for two volumes if a pod mounts one unbound claim twice; Berth does not.
    if (name.ends_with("v0") && dice_.Chance(25) && last_claim_.contains(ns))
      return last_claim_[ns];
    std::string spec =
        "storageClassName: " + dice_.Pick({"local", "made", "local", "made", "''"}) + ", ";
    std::string modes = "accessModes: [ReadWriteOnce], ";
    if (dice_.Chance(40)) {
      modes = "accessModes: [" + dice_.Pick({"ReadWriteOnce", "ReadWriteOncePod"}) + "], ";
      spec = "storageClassName: fixed, volumeName: " + name + ", ";
      AddVolume(name,
                dice_.Maybe(40, "topology.kubernetes.io/zone: " + dice_.Pick({"z0", "z1__z2"})),
                modes + "storageClassName: fixed, capacity: {storage: 99Gi}, " +
                    (dice_.Chance(50) ? Confined("disk", dice_.Pick({"ssd", "hdd"})) : ""));
    }
    Add("/api/v1/namespaces/" + ns + "/persistentvolumeclaims", "name: " + name,
        fmt::format("spec: {{{}{}resources: {{requests: {{storage: {}Gi}}}}}}", spec, modes,
                    dice_.Between(1, 20)));
    return last_claim_[ns] = name;
  }

  std::string Volumes(const std::string& ns, const std::string& pod) {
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
    return dice_.Chance(22) ? "volumes: " + dice_.List(1, 2, volume) + ", " : "";
  }

  Object Pod(const std::string& ns, const std::string& name, const std::string& spec) {
    const std::string owner = dice_.Pick({"apiVersion: apps/v1, kind: ReplicaSet",
                                          "apiVersion: apps/v1, kind: StatefulSet",
                                          "apiVersion: v1, kind: ReplicationController"});
    return {"/api/v1/namespaces/" + ns + "/pods",
            JsonOf("metadata: {name: " + name + ", labels: {app: " + App(dice_) + ", " +
                   dice_.Maybe(30, "tier: front") +
                   dice_.Maybe(50, "version: " + dice_.Pick({"v1", "v2"})) + "}, " +
                   dice_.Maybe(30, "ownerReferences: [{" + owner +
                                       ", name: web, uid: web, controller: true}]") +
                   "}, spec: {" + spec + "}")};
  }

  void AddResident(const std::string& name, const std::string& more, int constrained_percent) {
    Object pod = Pod(dice_.Pick(kNamespaces), name,
                     "nodeName: " + NodeName(dice_) + ", " + more + Containers(dice_) +
                         NodeConstraints(dice_, constrained_percent));
    const Time started(std::chrono::hours(dice_.Between(1, 1000)) +
                       std::chrono::seconds(world_.objects.size()));
    pod.status = JsonOf("status: {startTime: '" + api::FormatTime(started) + "'}");
    pod.terminating = dice_.Chance(10);
    world_.objects.push_back(std::move(pod));
  }

  std::string Profile() {
    const std::string resources =
        "resources: [{name: cpu, weight: 3}, {name: memory}, {name: example.com/gpu, weight: 5}, "
        "{name: ephemeral-storage}]";
    const std::string strategy =
        dice_.Pick({"type: LeastAllocated", "type: MostAllocated",
                    "type: RequestedToCapacityRatio, requestedToCapacityRatio: {shape: "
                    "[{utilization: 10, score: 0}, "
                    "{utilization: 60, score: 10}, {utilization: 95, score: 3}]}"});
    return JsonOf(
        "plugins: {score: {enabled: [" + dice_.Maybe(40, "{name: ImageLocality, weight: 5}") +
        "]}, multiPoint: {enabled: [" + dice_.Maybe(30, "{name: TaintToleration}") +
        "]}}, pluginConfig: [" + "{name: NodeResourcesFit, args: {" +
        dice_.Maybe(20, "ignoredResourceGroups: [example.com]") + "scoringStrategy: {" +
        dice_.Maybe(50, resources) + strategy + "}}}, " +
        dice_.Maybe(40,
                    "{name: NodeResourcesBalancedAllocation, args: {resources: [{name: cpu}, "
                    "{name: memory}, {name: example.com/gpu}]}}") +
        dice_.Maybe(40, "{name: InterPodAffinity, args: {" +
                            dice_.Pick({"hardPodAffinityWeight: 40",
                                        "ignorePreferredTermsOfExistingPods: true"}) +
                            "}}") +
        dice_.Maybe(30,
                    "{name: PodTopologySpread, args: {defaultingType: List, defaultConstraints: ["
                    "{topologyKey: rack, maxSkew: 2, whenUnsatisfiable: ScheduleAnyway}, "
                    "{topologyKey: topology.kubernetes.io/zone, maxSkew: 3, whenUnsatisfiable: "
                    "DoNotSchedule}]}}") +
        dice_.Maybe(30,
                    "{name: NodeAffinity, args: {addedAffinity: "
                    "{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
                    "[{matchExpressions: [{key: generation, operator: NotIn, values: ['1']}]}]}, "
                    "preferredDuringSchedulingIgnoredDuringExecution: [{weight: 9, preference: "
                    "{matchExpressions: [{key: rack, operator: Exists}]}}]}}}") +
        "]");
  }

  Dice dice_;
  World world_;
  std::map<std::string, std::string> last_claim_;  // By namespace.
};

}  // namespace

World PlacementWorld(uint32_t seed, int pods) { return WorldBuilder(seed).Placement(pods); }
World PreemptionWorld(uint32_t seed, int pods) { return WorldBuilder(seed).Preemption(pods); }

}  // namespace berth::differential
