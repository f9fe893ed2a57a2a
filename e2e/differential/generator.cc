#include "e2e/differential/generator.h"

#include "api/time.h"
#include "e2e/differential/pod_generator.h"
#include "e2e/differential/world_builder.h"

namespace berth::differential {
namespace {

const std::vector<std::string> kNamespaces = {"blue", "green", "red"};

class Generator : public WorldBuilder {
 public:
  explicit Generator(uint32_t seed) : WorldBuilder(seed, kNamespaces, kNodes) {}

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
                                    SpreadConstraints(dice_, 30) + Volumes(ns, name, 22)));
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
};

}  // namespace

World PlacementWorld(uint32_t seed, int pods) { return Generator(seed).Placement(pods); }
World PreemptionWorld(uint32_t seed, int pods) { return Generator(seed).Preemption(pods); }

}  // namespace berth::differential
