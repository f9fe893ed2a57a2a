#include "cli/planning/simulate.h"

#include <filesystem>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "api/codec/yaml.h"
#include "api/time.h"
#include "base/text.h"
#include "cli/planning/capacity.h"

namespace berth::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class OnFiles : public testing::Test {
 protected:
  ~OnFiles() override { std::filesystem::remove_all(file); }

  static std::string Object(std::string_view type, std::string_view name, std::string_view fields,
                            std::string_view metadata = "") {
    const size_t slash = type.rfind('/');
    return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{name: {}, {}}}, {}}}\n",
                       type.substr(0, slash), type.substr(slash + 1), name, metadata, fields);
  }
  static std::string Node(std::string_view name, int cpus, std::string_view fields = "") {
    return Object("v1/Node", name,
                  fmt::format("status: {{capacity: {{cpu: {}}}}}, {}", cpus, fields));
  }
  static std::string Spec(std::string_view cpu, std::string_view more = "") {
    return fmt::format(
        "spec: {{containers: [{{name: app, image: app, resources: {{requests: {{cpu: {}}}}}}}], "
        "{}}}",
        cpu, more);
  }
  static std::string Workload(std::string_view type, std::string_view fields,
                              std::string_view pod_spec) {
    return Object(type, "web", fmt::format("spec: {{template: {{{}}}, {}}}", pod_spec, fields));
  }

  InputOptions Given(std::string_view text) {
    std::ofstream(file) << text;
    out.str("");
    err.str("");
    return {.kubeconfig = "/dev/null", .paths = {file}};
  }
  ExitCode Try(std::string_view text, std::string format = "") {
    return Simulate({Given(text), std::move(format)}, console).value();
  }
  // "web-0=a web-1=-"
  std::string Placements(std::string_view text) {
    Try(text, "json");
    const auto report = nlohmann::json::parse(out.str());
    std::vector<std::string> pods;
    for (const auto& it : report["pods"]) {
      pods.push_back(it.value("name", "") + "=" +
                     (it["node"].is_null() ? "-" : it.value("node", "")));
    }
    return Join(pods, " ");
  }

  const std::string file = testing::TempDir() + "berth-simulate-" + std::to_string(getpid());
  const std::string hold =
      Object("berth.dev/v1alpha1/Reservation", "launch",
             "spec: {resources: {cpu: 2}, owners: [{controller: {kind: Deployment, name: web}}]}");
  std::ostringstream out;
  std::ostringstream err;
  Console console{out, err};
};

TEST_F(OnFiles, MorePodsThanTheLimitInAllAreRefusedBeforeAnyIsMade) {
  const std::string pods = Spec("1");
  EXPECT_EQ(
      Try(Node("a", 1) + Workload("apps/v1/Deployment", "replicas: 600000", pods) +
          Workload("apps/v1/Deployment", "replicas: 600000", pods) +
          Object("autoscaling/v2/HorizontalPodAutoscaler", "web",
                 "spec: {minReplicas: 400000, scaleTargetRef: {kind: StatefulSet, name: web}}") +
          Workload("apps/v1/StatefulSet", "", pods) + Workload("apps/v1/DaemonSet", "", pods)),
      ExitCode::kWrongCall);
  EXPECT_THAT(err.str(), HasSubstr("the manifests have 1000001 pods, and the limit is 1000000"));
}

TEST_F(OnFiles, TheVerdictComesFirstAndWhatDoesNotFitSaysWhy) {
  EXPECT_EQ(Try(Node("a", 4) + Workload("apps/v1/Deployment", "replicas: 3", Spec("2"))),
            ExitCode::kFailure);
  EXPECT_EQ(out.str(), R"(2 of 3 pods would fit the cluster of 1 node.

NAMESPACE  NAME            PLACED  NODES
default    Deployment/web     2/3  a

Would not fit
  - Deployment/web, 1 pod: 0/1 nodes are available: 1 Insufficient cpu.
)");
}

TEST_F(OnFiles, AProvisioningRequestIsHeldWholeOrNotAtAll) {
  const auto request = [](std::string_view class_name, std::string_view more = "") {
    return Object("autoscaling.x-k8s.io/v1/ProvisioningRequest", "train",
                  fmt::format("spec: {{provisioningClassName: {}, podSets: [{{podTemplateRef: "
                              "{{name: driver}}, count: 1}}, {{podTemplateRef: {{name: worker}}, "
                              "count: 2}}], {}}}",
                              class_name, more));
  };
  const std::string ours = request("hold.berth.dev");
  const std::string templates =
      Object("v1/PodTemplate", "driver", "template: {" + Spec("1") + "}") +
      Object("v1/PodTemplate", "worker", "template: {" + Spec("2") + "}");
  EXPECT_EQ(Try(ours + ours + templates + Node("a", 5)), ExitCode::kSuccess) << err.str();
  EXPECT_THAT(out.str(), AllOf(HasSubstr("2 of 2 Reservations"), HasSubstr("Reservation/train-")));
  EXPECT_EQ(Try(ours + templates + Node("a", 4)), ExitCode::kFailure);
  EXPECT_THAT(out.str(), HasSubstr("0 of 2 Reservations"));

  const std::string consumer =
      Object("v1/Pod", "worker", Spec("2"),
             "annotations: {autoscaling.x-k8s.io/consume-provisioning-request: train, "
             "autoscaling.x-k8s.io/provisioning-class-name: hold.berth.dev}");
  EXPECT_EQ(
      Placements(ours + templates + Node("a", 5) + Object("v1/Pod", "rival", Spec("2")) + consumer),
      "rival=- worker=a");

  EXPECT_EQ(Try(ours + Node("a", 5)), ExitCode::kWrongCall);
  EXPECT_THAT(err.str(), HasSubstr("there is no PodTemplate driver"));
  EXPECT_EQ(Try(request("hold.berth.dev", "parameters: {ValidUntilSeconds: soon}") + templates +
                Node("a", 5)),
            ExitCode::kFailure);
  EXPECT_THAT(err.str(), HasSubstr("spec.parameters[ValidUntilSeconds]"));
  Try(request("other.example.com") + templates + Node("a", 5));
  EXPECT_THAT(err.str(), HasSubstr("ProvisioningRequest train is left out"));
}

TEST_F(OnFiles, OnlyBerthsOwnersGetIntoASlot) {
  const std::string cluster = Node("a", 2) + hold;
  EXPECT_EQ(Placements(cluster + Workload("apps/v1/Deployment", "", Spec("2"))), "web-0=-");
  EXPECT_EQ(
      Placements(cluster + Workload("apps/v1/Deployment", "", Spec("2", "schedulerName: berth"))),
      "web-0=a");
  EXPECT_EQ(
      Placements(cluster + Workload("apps/v1/Deployment", "", Spec("2")) +
                 Object("v1/Namespace", "default", "", "labels: {berth.dev/schedule: 'true'}")),
      "web-0=a");
}

TEST_F(OnFiles, EachKindOfPodGroupSpeaksOnlyForItsOwnGang) {
  const std::string spec = Spec("1", "schedulerName: berth");
  const std::string pods =
      Node("a", 4) + Object("v1/Pod", "p", spec, "labels: {scheduling.x-k8s.io/pod-group: g}") +
      Object("v1/Pod", "v", spec, "annotations: {scheduling.k8s.io/group-name: g}");
  const auto plugins = [](std::string_view terms) {
    return Object("scheduling.x-k8s.io/v1alpha1/PodGroup", "g", fmt::format("spec: {{{}}}", terms));
  };
  const auto volcano = [](std::string_view terms) {
    return Object("scheduling.volcano.sh/v1beta1/PodGroup", "g",
                  fmt::format("spec: {{{}}}", terms));
  };
  EXPECT_EQ(Placements(pods + plugins("minMember: 1")), "p=a v=-");
  EXPECT_THAT(out.str(), HasSubstr("(scheduling.volcano.sh/v1beta1) to be created"));
  EXPECT_EQ(Placements(pods + plugins("minMember: 2") + volcano("minMember: 1")), "p=- v=a");
  EXPECT_THAT(out.str(), HasSubstr("has 1 of 2 pods"));
  EXPECT_EQ(Placements(pods + plugins("minMember: 1") + volcano("minResources: {cpu: 9}")),
            "p=a v=-");
  EXPECT_THAT(out.str(), HasSubstr("minResources"));
  EXPECT_EQ(Try(pods + plugins("minMember: 1") + volcano("minMember: 1")), ExitCode::kSuccess)
      << err.str();
}

TEST_F(OnFiles, AGroupFitsWholeOrNotAtAllAndAGangsOwnIsNotReported) {
  const auto member = [](std::string_view name, std::string_view metadata = "") {
    return Object("berth.dev/v1alpha1/Reservation", name,
                  "spec: {resources: {cpu: 2}, owners: [{pod: x}], group: {name: g, size: 2}}",
                  metadata);
  };
  EXPECT_EQ(Try(Node("a", 4) + member("one") + member("two")), ExitCode::kSuccess);
  EXPECT_EQ(Try(Node("a", 3) + member("one") + member("two")), ExitCode::kFailure);
  EXPECT_THAT(out.str(), HasSubstr("0 of 2 Reservations"));

  const std::string of_a_gang =
      "labels: {berth.dev/gang: 'true'}, annotations: {berth.dev/gang: default/labels/g}";
  Try(Node("a", 4) + member("one", of_a_gang) + member("two", of_a_gang) +
      Object("v1/Pod", "p", Spec("1")));
  EXPECT_THAT(out.str(), testing::StartsWith("0 of 1 pod would fit"));
}

TEST_F(OnFiles, GkesSecondSchedulerIsTheStockOne) {
  const auto web = [](std::string_view cpu) {
    return Workload("apps/v1/Deployment", "",
                    Spec(cpu, "schedulerName: gke.io/optimize-utilization-scheduler"));
  };
  EXPECT_EQ(Placements(Node("a", 3) + hold + web("1")), "web-0=a");
  EXPECT_EQ(Placements(Node("a", 3) + hold + web("2")), "web-0=-");
  EXPECT_EQ(
      Placements(Node("a", 3) + hold + web("2") +
                 Object("v1/Namespace", "default", "", "labels: {berth.dev/schedule: 'true'}")),
      "web-0=a");
}

TEST_F(OnFiles, EachKindOfWorkloadMakesThePodsThatItRunsAtOnce) {
  const std::string nodes =
      Node("a", 8) + Node("b", 1, "spec: {taints: [{key: x, effect: NoSchedule}]}");
  EXPECT_EQ(
      Placements(nodes + Workload("batch/v1/Job", "parallelism: 5, completions: 2", Spec("1"))),
      "web-0=a web-1=a");
  EXPECT_EQ(Placements(nodes + Workload("batch/v1/Job", "suspend: true", Spec("9"))), "web-0=-");
  EXPECT_EQ(Placements(nodes + Workload("apps/v1/StatefulSet", "ordinals: {start: 4}", Spec("1"))),
            "web-4=a");
  EXPECT_EQ(Placements(nodes + Workload("apps/v1/DaemonSet", "", Spec("2"))), "web-a=a");
  EXPECT_EQ(Placements(nodes + Workload("apps/v1/DaemonSet", "",
                                        Spec("2", "tolerations: [{operator: Exists}]"))),
            "web-a=a web-b=-");
}

TEST_F(OnFiles, AWorkloadKeepsItsUpToDatePodsAndReplacesTheRest) {
  const std::string dump =
      Node("a", 4) +
      Object("v1/Pod", "web-1a-x", Spec("2", "nodeName: a"),
             "namespace: default, uid: x, labels: {pod-template-hash: 1a}, "
             "ownerReferences: [{kind: ReplicaSet, name: web-1a, controller: true}]");
  EXPECT_EQ(Placements(dump + Workload("apps/v1/Deployment", "replicas: 2", Spec("2"))),
            "web-0=a web-1a-x=a");
  EXPECT_EQ(
      Placements(dump + Workload("apps/v1/Deployment", "strategy: {type: Recreate}", Spec("4"))),
      "web-0=a");
  EXPECT_EQ(Placements(dump + Workload("apps/v1/Deployment", "", Spec("2", "schedulerName: none"))),
            "web-0=-");
}

TEST_F(OnFiles, AWorkloadFromTheClusterMayBeEditedAndGivenBesideADump) {
  const std::string edited = file + "-edited";
  std::ofstream(edited) << Object("apps/v1/Deployment", "web",
                                  fmt::format("spec: {{replicas: 9, template: {{{}}}}}", Spec("1")),
                                  "uid: w");
  InputOptions input =
      Given(Node("a", 4) + Object("v1/Pod", "p", Spec("1", "nodeName: a"), "uid: p"));
  input.paths.push_back(edited);
  EXPECT_EQ(Simulate({input}, console), ExitCode::kFailure);
  EXPECT_THAT(out.str(), HasSubstr("3 of 9 pods"));
  std::filesystem::remove(edited);
}

TEST_F(OnFiles, ANodeNameNeedsItsNodeAndRoomThere) {
  EXPECT_EQ(Placements(Node("a", 1) +
                       Workload("apps/v1/Deployment", "replicas: 2", Spec("1", "nodeName: a")) +
                       Object("v1/Pod", "web-0", Spec("1", "nodeName: ghost"))),
            "web-1=a web-2=- web-0=-");
}

TEST_F(OnFiles, AReservationThatStartsLaterIsTriedAtItsTimeBesideAllThatIsThereThen) {
  const auto at = [](std::string_view name, std::string_view day) {
    return Object("berth.dev/v1alpha1/Reservation", name,
                  fmt::format("spec: {{resources: {{cpu: 2}}, owners: [{{pod: none}}], ttl: 36h, "
                              "startAt: '{}T00:00:00Z'}}",
                              day));
  };
  const std::string first = at("first", "2100-01-01");
  EXPECT_EQ(Try(Node("a", 1) + first), ExitCode::kFailure);
  EXPECT_THAT(out.str(), HasSubstr("Reservation/first, at "));
  EXPECT_EQ(Try(Node("a", 2) + first + at("apart", "2100-01-03")), ExitCode::kSuccess);
  EXPECT_EQ(Try(Node("a", 2) + first + at("clash", "2100-01-02")), ExitCode::kFailure);
  EXPECT_THAT(out.str(), HasSubstr("Reservation/clash, at "));
  EXPECT_EQ(Try(Node("a", 2) + first + Object("v1/Pod", "p", Spec("1"))), ExitCode::kFailure);
  EXPECT_THAT(out.str(), HasSubstr("1 of 1 pod and 0 of 1 Reservation"));

  InputOptions input = Given(Node("a", 1) + at("over", "2001-01-01"));
  EXPECT_EQ(Simulate({input}, console), ExitCode::kWrongCall);
  input.at = api::ParseTime("2001-01-01T00:00:00Z").value();
  EXPECT_EQ(Simulate({input}, console), ExitCode::kFailure);
}

TEST_F(OnFiles, AScheduleIsTriedByItsNextWindow) {
  const std::string schedule = Object("berth.dev/v1alpha1/ReservationSchedule", "office",
                                      "spec: {schedule: '0 8 * * *', duration: 1h, template: "
                                      "{spec: {resources: {cpu: 2}, owners: [{pod: web}]}}}");
  EXPECT_EQ(Try(Node("a", 2) + schedule), ExitCode::kSuccess) << out.str() << err.str();
  EXPECT_EQ(Try(Node("a", 1) + schedule), ExitCode::kFailure);
  EXPECT_THAT(out.str(), testing::ContainsRegex("office-[0-9]{8}-0800"));
}

TEST_F(OnFiles, WhatMayNeedRoomButCannotBeJudgedIsNoSuccess) {
  const std::string rollout = "spec: {template: {" + Spec("64") + "}}";
  for (const std::string& object :
       {Object("argoproj.io/v1alpha1/Rollout", "web", rollout),
        Object("argoproj.io/v1alpha1/Rollout", "web", rollout, "uid: exported"),
        Object("ray.io/v1/RayCluster", "web", "spec: {groups: [{template: {" + Spec("9") + "}}]}"),
        Object("postgresql.cnpg.io/v1/Cluster", "web", "spec: {instances: 3}"),
        Object("v1/Pod", "web", Spec("1", "runtimeClassName: kata")),
        Object("autoscaling/v2/HorizontalPodAutoscaler", "web",
               "spec: {minReplicas: 9, scaleTargetRef: {kind: Deployment, name: web}}")}) {
    EXPECT_EQ(Try(Node("a", 1) + object, "json"), ExitCode::kWrongCall) << object;
    EXPECT_THAT(out.str(), HasSubstr(R"("fits": false)"));
    EXPECT_THAT(err.str(), HasSubstr("web"));
  }
  EXPECT_EQ(
      Try(Node("a", 1) + Object("v1/ConfigMap", "c", "data: {image: app}") +
          Object("bitnami.com/v1alpha1/SealedSecret", "s", "spec: {template: {type: Opaque}}")),
      ExitCode::kSuccess);
}

TEST_F(OnFiles, ReplicasThatAManifestLeavesOutAreTheAutoscalersOrTheStoredOnes) {
  const std::string web = Node("a", 2) + Workload("apps/v1/Deployment", "", Spec("1"));
  EXPECT_EQ(
      Placements(web +
                 Object("autoscaling/v2/HorizontalPodAutoscaler", "h",
                        "spec: {minReplicas: 3, scaleTargetRef: {kind: Deployment, name: web}}")),
      "web-0=a web-1=a web-2=-");
  EXPECT_EQ(Placements(web +
                       Object("apps/v1/Deployment", "web", "spec: {replicas: 2}",
                              "namespace: default, uid: w") +
                       Object("v1/Pod", "other", Spec("0", "nodeName: a"), "namespace: x, uid: o")),
            "web-0=a web-1=a");
}

TEST_F(OnFiles, DefaultsAndOverheadTakeRoom) {
  const std::string bare = Workload("apps/v1/Deployment", "replicas: 2",
                                    "spec: {runtimeClassName: kata, containers: [{name: app}]}");
  const auto with = [&](std::string_view overhead) {
    return Node("a", 4) + bare +
           Object("v1/LimitRange", "sizes", "spec: {limits: [{type: Container, max: {cpu: 2}}]}") +
           Object("node.k8s.io/v1/RuntimeClass", "kata",
                  fmt::format("overhead: {{podFixed: {{cpu: {}}}}}", overhead));
  };
  EXPECT_EQ(Placements(with("0")), "web-0=a web-1=a");
  EXPECT_EQ(err.str(), "");
  EXPECT_EQ(Placements(with("1m")), "web-0=a web-1=-");
}

TEST_F(OnFiles, APodToleratesItsGpusTaintWhereBerthHasFoundThatItWould) {
  const std::string files = Object("v1/Node", "a",
                                   "status: {capacity: {nvidia.com/gpu: 1}}, spec: {taints: [{key: "
                                   "nvidia.com/gpu, effect: NoSchedule}]}") +
                            Object("v1/Pod", "train",
                                   "spec: {containers: [{name: app, image: app, resources: "
                                   "{limits: {nvidia.com/gpu: 1}}}]}");
  EXPECT_EQ(Placements(files), "train=-");
  EXPECT_EQ(
      Placements(files + Object("scheduling.k8s.io/v1/PriorityClass", "berth-shield",
                                "value: 1000000000",
                                "annotations: {berth.dev/extended-resource-toleration: 'true'}")),
      "train=a");
}

TEST_F(OnFiles, AQuotaCountsWhatStaysAndASlotWithItsOwnerOnlyOnce) {
  const std::string cluster =
      Node("a", 16) + Object("v1/ResourceQuota", "team", "spec: {hard: {requests.cpu: 4}}") +
      Object("v1/Pod", "web-1a-x", Spec("2", "nodeName: a"),
             "namespace: default, uid: x, labels: {pod-template-hash: 1a}, "
             "ownerReferences: [{kind: ReplicaSet, name: web-1a, controller: true}]");
  EXPECT_EQ(Try(cluster + Workload("apps/v1/Deployment", "replicas: 3", Spec("2"))),
            ExitCode::kFailure);
  EXPECT_THAT(out.str(), AllOf(HasSubstr("2 of 3 pods"), HasSubstr("ResourceQuota team")));
  // The later manifest frees what the earlier one needs.
  EXPECT_EQ(Placements(cluster + Object("v1/Pod", "p", Spec("3")) +
                       Workload("apps/v1/Deployment", "", Spec("1"))),
            "web-0=a p=a");
  EXPECT_EQ(Try(cluster + hold +
                    Workload("apps/v1/Deployment", "replicas: 2, strategy: {type: Recreate}",
                             Spec("2", "schedulerName: berth")),
                "wide"),
            ExitCode::kSuccess);
  EXPECT_THAT(out.str(), HasSubstr("in a slot of launch"));
  EXPECT_EQ(Try(cluster + hold + Object("v1/Pod", "p", Spec("1"))), ExitCode::kFailure);
  EXPECT_THAT(out.str(), HasSubstr("Reservation/launch: "));
}

TEST_F(OnFiles, ARolloutThatEndsNoPodFirstNeedsRoomAndQuotaForOneMore) {
  const std::string old_pod =
      Object("v1/Pod", "web-1a-x", Spec("2", "nodeName: a"),
             "namespace: default, uid: x, labels: {pod-template-hash: 1a}, "
             "ownerReferences: [{kind: ReplicaSet, name: web-1a, controller: true}]");
  const auto with = [&](std::string_view strategy) {
    return old_pod +
           Workload("apps/v1/Deployment", fmt::format("strategy: {{{}}}", strategy), Spec("1"));
  };
  EXPECT_EQ(Placements(Node("a", 3) + with("")), "web-0=a");
  EXPECT_EQ(Placements(Node("a", 2) + with("")), "web-0=-");
  EXPECT_THAT(out.str(), HasSubstr("its rollout can't start"));
  const std::string grown = old_pod + Workload("apps/v1/Deployment", "replicas: 2", Spec("1"));
  EXPECT_EQ(Placements(Node("a", 4) + grown), "web-0=- web-1=-");
  EXPECT_EQ(Placements(Node("a", 5) + grown), "web-0=a web-1=a");
  EXPECT_EQ(Placements(Node("a", 3) + with("") +
                       Object("v1/ResourceQuota", "q", "spec: {hard: {cpu: 2}}")),
            "web-0=-");
  for (const char* strategy :
       {"type: Recreate", "rollingUpdate: {maxUnavailable: 1}",
        "rollingUpdate: {maxUnavailable: 100%}", "rollingUpdate: {maxSurge: 0}"}) {
    EXPECT_EQ(Placements(Node("a", 2) + with(strategy)), "web-0=a") << strategy;
  }
}

TEST_F(OnFiles, AStatefulSetGetsOnlyTheClaimsThatAdmissionAllows) {
  const std::string set =
      Node("a", 4) + Workload("apps/v1/StatefulSet",
                              "replicas: 2, volumeClaimTemplates: [{metadata: {name: data}, "
                              "spec: {resources: {requests: {storage: 6Gi}}}}]",
                              Spec("1"));
  EXPECT_EQ(
      Placements(set + Object("v1/ResourceQuota", "q", "spec: {hard: {requests.storage: 10Gi}}")),
      "web-0=a web-1=-");
  EXPECT_EQ(
      Placements(set +
                 Object("v1/LimitRange", "l",
                        "spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 5Gi}}]}")),
      "web-0=- web-1=-");
}

TEST_F(OnFiles, ShieldsAreKnownInAnyNamespaceButALookalikeIsAPod) {
  const std::string label = "labels: {berth.dev/shield: shield}";
  Capacity(
      {Given(Node("a", 8) + hold +
             Object("v1/Pod", "s", Spec("2", "nodeName: a, priority: 1000000000"),
                    "namespace: ops, uid: s, " + label) +
             Object("v1/Pod", "l", Spec("1", "nodeName: a"), "namespace: x, uid: l, " + label))},
      console)
      .value();
  EXPECT_THAT(out.str(), testing::ContainsRegex(" 1 +2 +5 +8"));
}

TEST_F(OnFiles, WhatIsLeftOutIsNamed) {
  Try(Node("a", 1) + Workload("argoproj.io/v1alpha1/Rollout", "", Spec("1")) +
          Object("longhorn.io/v1/Node", "z", "status: []") +
          Object("v1/Pod", "dumped", Spec("'64 cores'"), "uid: d"),
      "json");
  EXPECT_THAT(err.str(), AllOf(HasSubstr("Rollout web is left out"),
                               HasSubstr("Pod dumped: spec.containers[0]")));
  EXPECT_THAT(out.str(), AllOf(HasSubstr(R"("fits": false)"), HasSubstr(R"("nodes": 1)")));
}

TEST_F(OnFiles, AStatefulSetFollowsItsLocalVolumes) {
  const std::string storage =
      Object("storage.k8s.io/v1/StorageClass", "local",
             "provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer",
             "annotations: {storageclass.kubernetes.io/is-default-class: 'true'}") +
      Object("v1/PersistentVolume", "disk",
             R"(spec: {storageClassName: local, capacity: {storage: 1Gi},
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [
            {key: kubernetes.io/hostname, operator: In, values: [small]}]}]}}})");
  EXPECT_EQ(Placements(Workload("apps/v1/StatefulSet",
                                "replicas: 2, volumeClaimTemplates: [{metadata: {name: data}}]",
                                Spec("1")) +
                       Node("large", 64) + Node("small", 4) + storage),
            "web-0=small web-1=-");
}

TEST_F(OnFiles, AHigherPodEvicts) {
  EXPECT_EQ(
      Try(Node("a", 1) + Object("v1/Pod", "old", Spec("1", "nodeName: a"), "namespace: x, uid: x") +
          Object("v1/Pod", "new", Spec("1", "priorityClassName: high")) +
          Object("scheduling.k8s.io/v1/PriorityClass", "high", "value: 9")),
      ExitCode::kSuccess);
  EXPECT_THAT(out.str(), HasSubstr("Would be evicted\n  - x/old, for pod default/new\n"));
}

TEST_F(OnFiles, AnUnknownSchedulerIsNamed) {
  EXPECT_EQ(Try(Node("a", 1) + Object("v1/Pod", "p", Spec("1", "schedulerName: brth"))),
            ExitCode::kFailure);
  EXPECT_THAT(out.str(), HasSubstr("no profile is named \"brth\""));
}

TEST_F(OnFiles, OneBadObjectIsNamedAndTheOthersGoOn) {
  EXPECT_EQ(Try(Node("a", 1) + Object("v1/Pod", "bad", Spec("lots")) +
                Object("v1/Pod", "good", Spec("1")) + "---\n[1]"),
            ExitCode::kFailure);
  EXPECT_THAT(err.str(),
              AllOf(HasSubstr(":4: Pod bad: spec.containers[0].resources.requests.cpu: "),
                    HasSubstr("not a Kubernetes object")));
  EXPECT_THAT(out.str(), HasSubstr("1 of 1 pod would fit"));
}

TEST_F(OnFiles, JsonAsPeopleSaveItReadsAsYamlDoes) {
  const std::string yaml =
      Node("a", 1) + Object("v1/Pod", "p", Spec("1"), R"(annotations: {a: '"}\'})");
  const auto documents = codec::YamlToJson(yaml).value();
  const std::string list =
      fmt::format(R"({{"kind": "List", "items": [{}, {}]}})", documents[0].json, documents[1].json);
  std::string utf16 = "\xFF\xFE";
  for (const char letter : list) utf16 += {letter, '\0'};
  for (const std::string& text :
       {yaml, list, utf16, "\xEF\xBB\xBF" + documents[0].json + "\r\n" + documents[1].json}) {
    EXPECT_EQ(Placements(text), "p=a") << text;
  }
}

TEST_F(OnFiles, AWholeNumberInJsonMayHaveAPoint) {
  std::filesystem::create_directories(file + "/shop");
  std::ofstream(file + "/node.yaml") << Node("a", 8);
  std::ofstream(file + "/shop/web.json") << R"(
      {"apiVersion": "berth.dev/v1alpha1", "kind": "Reservation", "metadata": {"name": "launch"},
       "spec": {"count": 3.0, "resources": {"cpu": 2}, "owners": [{"pod": "db"}]}}
      {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
       "spec": {"replicas": 5e0, "template": {"spec": {"containers": [
         {"name": "app", "resources": {"requests": {"cpu": 1}}}]}}}})";
  EXPECT_EQ(Simulate({{.kubeconfig = "/dev/null", .paths = {file}}}, console), ExitCode::kFailure);
  EXPECT_THAT(out.str(), HasSubstr("2 of 5 pods")) << err.str();
}

TEST_F(OnFiles, WhatTheApiServerWouldRefuseIsNotPassedOver) {
  EXPECT_NE(Try(Node("a", 4) + Workload("apps/v1/deployment", "replicas: 500", Spec("2"))),
            ExitCode::kSuccess);
  EXPECT_THAT(err.str(), HasSubstr(R"(did you mean "Deployment"?)"));
}

TEST_F(OnFiles, WithoutNodesOrAClusterItSaysWhatToAdd) {
  EXPECT_EQ(Try(hold), ExitCode::kWrongCall);
  EXPECT_THAT(err.str(), HasSubstr("kubectl get nodes,pods"));
  EXPECT_EQ(Try(Object("v1/node", "a", "")), ExitCode::kWrongCall);
  EXPECT_THAT(err.str(), HasSubstr(R"(did you mean "Node"?)"));
}

TEST_F(OnFiles, CapacityShowsUsedHeldAndFree) {
  const std::string cluster = Node("a", 4) + Node("b", 4, "spec: {unschedulable: true}") + hold +
                              Object("v1/Pod", "p", Spec("1", "nodeName: a"));
  EXPECT_EQ(Capacity({Given(cluster)}, console), ExitCode::kSuccess);
  EXPECT_EQ(out.str(), R"(NODE   # used + held . free  USED  HELD  FREE  TOTAL
a
  cpu  #####++++++++++.....     1     2     1      4
b (cordoned)
  cpu  ....................     0     0     4      4
Total (2 nodes)
  cpu  ###+++++............     1     2     5      8
)");
}

class WithBookings : public OnFiles {
 protected:
  static std::string Firm(std::string_view name, std::string_view hour,
                          std::string_view more = "") {
    return Object(
        "berth.dev/v1alpha1/Reservation", name,
        fmt::format(
            "spec: {{resources: {{cpu: 4}}, owners: [{{pod: owner}}], firm: true, atEnd: Evict, "
            "startAt: '2027-02-01T{}:00:00Z', ttl: 4h, {}}}",
            hour, more));
  }
  InputOptions AtSix(std::string_view text) {
    InputOptions input = Given(Node("a", 4) + std::string(text));
    input.at = api::ParseTime("2027-02-01T06:00:00Z").value();
    return input;
  }
  nlohmann::json Report(std::string_view text) {
    Simulate({AtSix(text), "json"}, console).value();
    return nlohmann::json::parse(out.str());
  }
};

TEST_F(WithBookings, AFirmReservationGetsItsAnswerNow) {
  const std::string clash = Firm("first", "08") + Firm("second", "10");
  const nlohmann::json answers = Report(clash)["reservations"];
  EXPECT_EQ(answers[0]["booked"], true);
  EXPECT_EQ(answers[0]["slotsByNode"]["a"], 1);
  EXPECT_EQ(answers[1]["booked"], false);
  EXPECT_EQ(answers[1]["earliestStart"], "2027-02-01T12:00:00Z");
  EXPECT_EQ(Simulate({AtSix(clash)}, console), ExitCode::kFailure);
  EXPECT_THAT(out.str(), AllOf(HasSubstr("Would be booked\n  - Reservation/first: from"),
                               HasSubstr("earliest")));
  EXPECT_EQ(Simulate({AtSix(Firm("first", "08") + Firm("second", "12"))}, console),
            ExitCode::kSuccess);
}

TEST_F(WithBookings, OnlyBerthsPodsBackfillOrBorrow) {
  const std::string borrows = "annotations: {berth.dev/borrow: 'true'}";
  const std::string files =
      Firm("train", "08", "lend: {}") +
      Object("v1/Pod", "batch", Spec("1", "schedulerName: berth"), borrows) +
      Object("v1/Pod", "brief", Spec("1", "schedulerName: berth, activeDeadlineSeconds: 600")) +
      Object("v1/Pod", "plain", Spec("1", "schedulerName: berth")) +
      Object("v1/Pod", "stock", Spec("1", "activeDeadlineSeconds: 600"), borrows);
  const nlohmann::json pods = Report(files)["pods"];
  EXPECT_EQ(pods[0]["lender"], "default/train");
  EXPECT_EQ(pods[1]["endsAt"], "2027-02-01T06:10:45Z");
  EXPECT_EQ(pods[2]["node"], nullptr);
  EXPECT_EQ(pods[3]["node"], nullptr);
  Simulate({AtSix(files)}, console).value();
  EXPECT_THAT(out.str(), AllOf(HasSubstr("Pod/batch: borrows from default/train until"),
                               HasSubstr("Pod/brief: backfills until")));
}

TEST_F(WithBookings, ALaterHoldFindsThatPodsWithAnEndHaveGone) {
  const std::string later =
      Object("berth.dev/v1alpha1/Reservation", "later",
             "spec: {resources: {cpu: 4}, owners: [{pod: x}], startAt: '2027-02-01T13:00:00Z'}");
  const nlohmann::json report = Report(
      Firm("first", "06") + Object("v1/Pod", "owner", Spec("4", "schedulerName: berth")) + later);
  EXPECT_EQ(report["pods"][0]["reservation"], "first");
  EXPECT_EQ(report["fits"], true) << report;
  EXPECT_TRUE(report["evicted"].empty());
}

TEST_F(WithBookings, CapacityShowsThePeakThatIsBooked) {
  Capacity({.input = AtSix(Firm("first", "08") + Firm("second", "12"))}, console).value();
  EXPECT_THAT(out.str(), testing::ContainsRegex("HELD  BOOKED  FREE.*cpu +={20} +0 +0 +4 +0 +4\n"));
}

}  // namespace
}  // namespace berth::cli
