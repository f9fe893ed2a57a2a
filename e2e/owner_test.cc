// Holds that serve their owners, on a full cluster where a stock pod always waits.

#include "e2e/fixture/rival_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kOneCpuApp =
    "containers: [{name: app, image: app, resources: {requests: {cpu: 1}}}]";
constexpr std::string_view kWebOwners = "owners: [{selector: {matchLabels: {app: web}}}]";

class Owners : public RivalTest {
 protected:
  Owners() : RivalTest({.simulated_nodes = true, .processes = true}) {}

  static std::string Workload(std::string_view kind, int replicas,
                              std::string_view pod = kOneCpuApp, std::string_view more = "") {
    return fmt::format(R"(
---
{{apiVersion: apps/v1, kind: {}, metadata: {{name: web}},
 spec: {{replicas: {}, selector: {{matchLabels: {{app: web}}}},
        template: {{metadata: {{labels: {{app: web}}}}, spec: {{schedulerName: berth, {}}}}}, {}}}}})",
                       kind, replicas, pod, more);
  }

  void Deploy(int replicas, std::string_view pod = kOneCpuApp) const {
    Apply(Workload("Deployment", replicas, pod));
    AwaitRunning(replicas);
  }

  lab::Output Berth(lab::Arguments arguments, const std::string& kubeconfig = "") const {
    arguments.insert(arguments.begin(), lab::BerthBinary());
    arguments.push_back("--namespace=" + ns());
    arguments.push_back("--kubeconfig=" +
                        (kubeconfig.empty() ? cluster().kubeconfig().string() : kubeconfig));
    return lab::RunCommand(arguments).value();
  }

  void Reserve(const std::string& workload, int count) const {
    const lab::Output made = Berth({"reserve", "--for=" + workload,
                                    fmt::format("--count={}", count), "--wait", "--timeout=30"});
    ASSERT_EQ(made.exit_code, 0) << made.err;
  }

  // So many stock pods of one size get a node, and one more waits.
  void Crowd(size_t room, const std::string& requests = "cpu: 1") const {
    std::string pods;
    for (size_t i = 0; i <= room; ++i) pods += Rival(fmt::format("rival-{}", i), requests);
    Apply(pods);
    ASSERT_EVENTUALLY(CountRunning("app=rival"), room);
    ASSERT_EVENTUALLY(
        Get("pods", R"({.items[*].status.conditions[?(@.reason=="Unschedulable")].type})"),
        HasSubstr("PodScheduled"));
  }

  size_t CountRunning(const std::string& selector = "app=web") const {
    const std::string one_x_each =
        "{{range .items}}{{if not .metadata.deletionTimestamp}}x{{end}}{{end}}";
    return Kubectl({"get", "pods", "--selector=" + selector,
                    "--field-selector=status.phase=Running", "--output=go-template=" + one_x_each})
        .size();
  }
  void AwaitRunning(size_t count) const { ASSERT_EVENTUALLY(CountRunning(), count); }

  void ExpectItScalesTo(int replicas, const std::string& workload = "deploy/web") const {
    Kubectl({"scale", workload, fmt::format("--replicas={}", replicas)});
    AwaitRunning(replicas);
  }

  void Patch(const std::string& object, std::string_view spec) const {
    Kubectl({"patch", object, "--type=merge", fmt::format("--patch={{\"spec\": {}}}", spec)});
  }

  static std::string OwnerPods(int count, const std::string& requests) {
    std::string pods;
    for (int i = 0; i < count; ++i)
      pods += Pod(fmt::format("web-{}", i), {.requests = requests, .labels = "app: web"});
    return pods;
  }

  static std::string Daemons(std::string_view spec) {
    return fmt::format(R"(
{{apiVersion: apps/v1, kind: DaemonSet, metadata: {{name: logs}}, spec: {{selector: {{matchLabels: {{app: logs}}}},
 template: {{metadata: {{labels: {{app: logs}}}},
            spec: {{containers: [{{name: app, image: app, resources: {{requests: {{cpu: 100m}}}}}}], {}}}}}}}}})",
                       spec);
  }

  std::string LocalVolume(std::string_view name, std::string_view node) const {
    return fmt::format(R"(
---
{{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {{name: {0}}},
 provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}}
---
{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: {0}-{1}}},
 spec: {{storageClassName: {0}, capacity: {{storage: 1Gi}}, accessModes: [ReadWriteOnce], local: {{path: /data}},
        nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchFields: [], matchExpressions: [
          {{key: kubernetes.io/hostname, operator: In, values: [{2}]}}]}}]}}}}}}}})",
                       ns(), name, node);
  }
};

TEST_F(Owners, ARolloutSpendsNoHeadroom) {
  for (const char* node : {"a", "b"}) AddNode(node);
  Deploy(2);
  Reserve("deploy/web", 2);
  EXPECT_EQ(Get("rsv/web", "{.spec.count} {.status.claimed} {.status.reuse}"), "4 2 Pool");
  EXPECT_THAT(Berth({"reserve", "--for=deploy/web", "--name=more", "--count=1", "--dry-run"}).out,
              HasSubstr("1 slot of"));
  Crowd(4);
  Kubectl({"rollout", "restart", "deploy/web"});
  Kubectl({"rollout", "status", "deploy/web", "--timeout=60s"});
  ExpectItScalesTo(4);
  EXPECT_EQ(CountRunning("app=rival"), 4);
}

TEST_F(Owners, SlotsHaveTheRuntimeTheDefaultsAndThePriorityOfThePod) {
  AddNode("plain");
  AddNode("boxed", {.labels = {{"runtime", "kata"}}});
  Apply(fmt::format(R"(
{{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {{name: {0}}}, handler: kata,
 overhead: {{podFixed: {{cpu: 500m}}}}, scheduling: {{nodeSelector: {{runtime: kata}}}}}}
---
{{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {{name: {0}}}, value: 10, preemptionPolicy: Never}}
---
{{apiVersion: v1, kind: LimitRange, metadata: {{name: sizes}}, spec: {{limits: [{{type: Container, defaultRequest: {{cpu: 1}}}}]}}}})",
                    ns()));
  Deploy(
      0,
      fmt::format(
          "containers: [{{name: app, image: app}}], runtimeClassName: {0}, priorityClassName: {0}",
          ns()));
  Reserve("deploy/web", 2);
  EXPECT_EQ(Get("rsv/web", "{.status.resources.cpu} {.status.priorityClassName}"), "1500m " + ns());
  Crowd(5);
  ExpectItScalesTo(2);
  Kubectl({"delete", "runtimeclass", ns()});
}

TEST_F(Owners, SlotsGoWhereTheVolumesAre) {
  AddNode("roomy", {.cpu = "8"});
  AddNode("disks");
  Apply(LocalVolume("one", "disks") + LocalVolume("two", "disks") +
        Workload(
            "StatefulSet", 0, kOneCpuApp,
            fmt::format(
                "volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{storageClassName: {}, "
                "accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}}}]",
                ns())));
  Reserve("sts/web", 2);
  Crowd(10);
  ExpectItScalesTo(2, "sts/web");
  Kubectl({"scale", "rsv/web", "--replicas=3"});
  EXPECT_EVENTUALLY(Ready("web"), StartsWith("False Unschedulable"));
  Kubectl({"delete", "storageclass", ns()});
  Kubectl({"delete", "pv", ns() + "-one", ns() + "-two", "--wait=false"});
}

TEST_F(Owners, SlotsKeepApartFromAReplicaThatRuns) {
  AddNode("roomy", {.cpu = "8"});
  for (const char* node : {"b", "c"}) AddNode(node, {.cpu = "1"});
  Deploy(1,
         fmt::format("{}, affinity: {{podAntiAffinity: "
                     "{{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: "
                     "kubernetes.io/hostname, labelSelector: {{matchLabels: {{app: web}}}}}}]}}}}",
                     kOneCpuApp));
  Reserve("deploy/web", 2);
  Crowd(7);
  ExpectItScalesTo(3);
  Kubectl({"scale", "rsv/web", "--replicas=4"});
  EXPECT_EVENTUALLY(Ready("web"), StartsWith("False"));
  EXPECT_THAT(Berth({"explain", "rsv/web"}).out, HasSubstr("holds 3 of its 4 slots"));
}

TEST_F(Owners, SlotsHaveRoomForWhatAWebhookAdds) {
  AddNode("a");
  Apply(Workload("ReplicaSet", 0));
  Reserve("rs/web", 2);
  // What a pod of it would be with a sidecar injected.
  Kubectl({"create", "--filename=-"}, fmt::format(R"(
{{apiVersion: v1, kind: Pod, metadata: {{name: sample, labels: {{app: web}}, finalizers: [example.com/keep],
   ownerReferences: [{{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: {}, controller: true}}]}},
 spec: {{schedulerName: berth, nodeName: a, containers: [{{name: app, image: app, resources: {{requests: {{cpu: 1}}}}}},
        {{name: proxy, image: app, resources: {{requests: {{cpu: 100m}}}}}}]}}}})",
                                                  Get("rs/web", "{.metadata.uid}")));
  EXPECT_EVENTUALLY(Get("rsv/web", "{.status.resources.cpu} {.status.additions.resources.cpu}"),
                    "1100m 100m");
  Kubectl({"patch", "pod/sample", "--type=merge", R"(--patch={"metadata": {"finalizers": null}})"});
  ASSERT_EVENTUALLY(Exists("pod/sample"), false);
  RestartBerth();
  Kubectl({"scale", "rsv/web", "--replicas=3"});
  EXPECT_EVENTUALLY(Get("rsv/web", "{.status.resources.cpu} {.status.held}"), "1100m 3");
}

TEST_F(Owners, ThoseThatOutgrowTheirSlotsShareThem) {
  for (const char* node : {"a", "b"}) AddNode(node);
  Apply(Reservation("web", fmt::format("resources: {{cpu: 1}}, count: 8, {}", kWebOwners)));
  ASSERT_EVENTUALLY(Ready("web"), StartsWith("True"));
  Crowd(0, "cpu: 100m");
  Apply(OwnerPods(8, "cpu: 1100m"));
  AwaitRunning(6);
  EXPECT_EVENTUALLY(Ready("web"), StartsWith("False Gathering: 2 of 8 slots have only part"));
  EXPECT_EQ(CountRunning("app=rival"), 0);
}

TEST_F(Owners, ALauncherLeavesTheDevicesToTheWorker) {
  AddNode("gpu", {.resources = {{"example.com/gpu", "8"}}});
  AddNode("other");
  const std::string gpus =
      "containers: [{name: app, image: app, resources: {limits: {cpu: 4, example.com/gpu: 8}}}]";
  for (const std::string reuse : {"Once", "Pool"}) {
    Apply(
        Reservation("train", fmt::format("resources: {{cpu: 4, example.com/gpu: 8}}, reuse: {}, {}",
                                         reuse, kWebOwners)));
    ASSERT_EVENTUALLY(Ready("train"), StartsWith("True"));
    Apply(Pod("launcher", {.requests = "cpu: 1", .labels = "app: web"}));
    ASSERT_EVENTUALLY(NodeOf("launcher"), "other");
    Apply(Workload("Deployment", 1, gpus));
    AwaitRunning(2);
    EXPECT_EVENTUALLY(Get("rsv/train", "{.status.claimed}"), "1");
    Kubectl({"delete", "rsv/train", "deploy/web", "pod/launcher", "--cascade=foreground"});
  }
}

TEST_F(Owners, ATenantDoesTheRecipesAndAFailedPodsRetryGetsTheDevices) {
  for (const char* node : {"a", "b"}) {
    AddNode(node, {.cpu = "32",
                   .memory = "256Gi",
                   .resources = {{"nvidia.com/gpu", "8"}},
                   .labels = {{"topology.kubernetes.io/zone", "east"}}});
  }
  AddNode("c");
  for (const std::string role : {"edit", "berth-reservation-editor"}) {
    Kubectl({"create", "rolebinding", role, "--clusterrole=" + role,
             "--serviceaccount=" + ns() + ":default"});
  }
  const std::string token = cluster().ServiceAccountToken(ns(), "default").value();
  const std::string own =
      cluster().files().Write("tenant", cluster().KubeconfigWith(token)).value();
  const auto tenant = [&](lab::Arguments arguments, std::string_view input = {}) {
    arguments.push_back("--as=system:serviceaccount:" + ns() + ":default");
    return Kubectl(arguments, input);
  };

  // GPUs for tomorrow, brought forward to today.
  tenant({"apply", "--filename", lab::SourcePath("config/samples/training.yaml")});
  ASSERT_EVENTUALLY(Get("rsv/training", "{.status.phase}"), "Upcoming");
  tenant({"patch", "rsv/training", "--type=merge", R"(--patch={"spec": {"startAt": null}})"});
  tenant({"wait", "rsv/training", "--for=condition=Ready"});
  Apply(R"({apiVersion: v1, kind: Pod, metadata: {name: rival, labels: {app: rival}},
            spec: {containers: [{name: app, image: app, resources: {limits: {nvidia.com/gpu: 8}}}]}})");
  ASSERT_EVENTUALLY(WhyPending("rival"), StartsWith("False"));
  tenant({"patch", "job/train", "--type=merge", R"(--patch={"spec": {"suspend": false}})"});
  ASSERT_EVENTUALLY(CountRunning("job-name=train"), 2);
  const std::string first = Kubectl(
      {"get", "pods", "--selector=job-name=train", "--output=jsonpath={.items[0].metadata.name}"});
  Kubectl({"patch", "pod", first, "--subresource=status",
           R"(--patch={"status": {"phase": "Failed"}})"});
  EXPECT_EVENTUALLY(CountRunning("job-name=train"), 2);
  EXPECT_EQ(NodeOf("rival"), "");

  // Capacity for a launch.
  tenant({"apply", "--filename=-"}, Workload("Deployment", 1));
  const lab::Output made =
      Berth({"reserve", "--for=deploy/web", "--count=2", "--ttl=2d", "--wait"}, own);
  EXPECT_EQ(made.exit_code, 0) << made.err;
  Crowd(1);
  tenant({"scale", "deploy/web", "--replicas=4"});
  AwaitRunning(3);
  tenant({"scale", "rsv/web", "--replicas=4"});
  ASSERT_EVENTUALLY(Ready("web"), StartsWith("False"));
  EXPECT_THAT(Berth({"explain", "deploy/web"}, own).out,
              testing::AllOf(HasSubstr("cpu"), HasSubstr("Reservation web")));
  tenant({"delete", "deploy/web", "rsv/web"});

  // A StatefulSet whose pod comes back to its room.
  tenant({"apply", "--filename=-"}, Workload("StatefulSet", 1));
  tenant({"annotate", "statefulset/web", "berth.dev/hold=5m"});
  ASSERT_EVENTUALLY(PhaseOf("pod/web-0"), "Running");
  const std::string before = Get("pod/web-0", "{.metadata.uid}");
  tenant({"rollout", "restart", "statefulset/web"});
  ASSERT_EVENTUALLY(Get("pod/web-0", "{.metadata.uid}"),
                    testing::Not(testing::AnyOf(before, StartsWith("<"))));
  EXPECT_EVENTUALLY(Get("pod/web-0", R"({.metadata.annotations.berth\.dev/claimed})"),
                    StartsWith("web-0"));
}

TEST_F(Owners, SlotsAreHeldAgainAfterACordonADrainOrATaint) {
  for (const char* node : {"a", "b"}) AddNode(node);
  Deploy(2);
  Reserve("deploy/web", 4);
  Crowd(2);
  const std::vector<std::pair<lab::Arguments, lab::Arguments>> upsets = {
      {{"cordon", "a"}, {"uncordon", "a"}},
      {{"drain", "a", "--pod-selector=app!=rival"}, {"uncordon", "a"}},
      {{"taint", "node", "b", "repair:NoSchedule"}, {"taint", "node", "b", "repair-"}}};
  for (const auto& [upset, undo] : upsets) {
    for (int i = 0; i < 2; ++i) {
      Kubectl(upset);
      ASSERT_EVENTUALLY(Ready("web"), StartsWith("False")) << upset[0];
      Kubectl(undo);
      ASSERT_EVENTUALLY(Ready("web"), StartsWith("True")) << upset[0];
    }
  }
  ExpectItScalesTo(6);
  EXPECT_EQ(CountRunning("app=rival"), 2);
}

TEST_F(Owners, ANewDaemonSetRunsAndTheSlotsKeepTheRest) {
  for (const char* node : {"a", "b"}) AddNode(node);
  Apply(Reservation("web", fmt::format("resources: {{cpu: 2}}, count: 4, {}", kWebOwners)));
  ASSERT_EVENTUALLY(Ready("web"), StartsWith("True"));
  Crowd(0, "cpu: 50m");
  for (const char* spec : {"", "priorityClassName: system-node-critical", "schedulerName: berth"}) {
    Apply(Daemons(spec));
    ASSERT_EVENTUALLY(CountRunning("app=logs"), 2) << spec;
    EXPECT_EVENTUALLY(Get("rsv/web", "{.status.held} {.status.slots[*].resources.cpu}"),
                      "2 1900m 1900m")
        << spec;
    Kubectl({"delete", "daemonset/logs", "--cascade=foreground"});
    ASSERT_EVENTUALLY(Ready("web"), StartsWith("True")) << spec;
  }
  EXPECT_EQ(CountRunning("app=rival"), 0);
}

TEST_F(Owners, ASlotGathersWherePodsHaveADeadline) {
  for (const char* node : {"a", "b"}) AddNode(node);
  Deploy(1, fmt::format("{}, nodeName: a", kOneCpuApp));
  for (const char* name : {"one", "two"}) {
    Apply(Pod(name, {.requests = "cpu: 2", .spec = "nodeName: b, activeDeadlineSeconds: 600"}));
    ASSERT_EVENTUALLY(PhaseOf(fmt::format("pod/{}", name)), "Running");
  }
  Apply(Reservation("whole", "resources: {cpu: 4}, leadTime: 1h, owners: [{pod: later}]"));
  ASSERT_EVENTUALLY(Get("rsv/whole", "{.status.slots[*].node}"), "b");
  Crowd(1, "cpu: 2");
  Kubectl({"delete", "pod/one", "pod/two"});
  EXPECT_EVENTUALLY(Ready("whole"), StartsWith("True"));
}

TEST_F(Owners, AnEditOpensAFinishedReservationAgain) {
  AddNode("a");
  Apply(Reservation("once", "resources: {cpu: 1}, owners: [{pod: solo}]") +
        Pod("solo", {.requests = "cpu: 1", .annotations = "berth.dev/claim: Require"}));
  Apply(Reservation("brief", "resources: {cpu: 1}, ttl: 1s, owners: [{pod: none}]"));
  ASSERT_EVENTUALLY(PhaseOf("rsv/brief"), "Expired");
  ASSERT_EVENTUALLY(PhaseOf("rsv/once"), "Claimed");
  Kubectl({"scale", "rsv/once", "--replicas=2"});
  Patch("rsv/brief", R"({"ttl": "7d"})");
  EXPECT_EVENTUALLY(Ready("once"), "True Held: 1 of 2 slots held, the rest claimed");
  EXPECT_EVENTUALLY(Ready("brief"), StartsWith("True"));

  Kubectl({"delete", "rsv/once", "rsv/brief"});
  Apply(Reservation("pool",
                    fmt::format("resources: {{cpu: 1}}, count: 3, reuse: Pool, {}", kWebOwners)));
  ASSERT_EVENTUALLY(Ready("pool"), StartsWith("True"));
  Apply(OwnerPods(3, "cpu: 1"));
  AwaitRunning(3);
  Crowd(0);
  Apply(
      "{apiVersion: berth.dev/v1alpha1, kind: ReservationPolicy, metadata: {name: wrong}, spec: "
      "{maxLifetime: 1s}}");
  ASSERT_EVENTUALLY(PhaseOf("rsv/pool"), "Expired");
  Kubectl({"delete", "rsvpolicy/wrong"});
  EXPECT_EVENTUALLY(Get("rsv/pool", "{.status.phase} {.status.claimed}"), "Held 3");
}

TEST_F(Owners, WhereAndWhenCanBeEditedOnlyBeforeTheStart) {
  AddNode("a");
  AddNode("b");
  Apply(Reservation("later",
                    "resources: {cpu: 1}, owners: [{pod: none}], startAt: '2099-01-01T00:00:00Z', "
                    "placement: {nodeName: a}"));
  ASSERT_EVENTUALLY(PhaseOf("rsv/later"), "Upcoming");
  Patch(
      "rsv/later",
      R"({"placement": {"nodeName": "b"}, "startAt": "2098-01-01T00:00:00Z", "leadTime": "36500d"})");
  ASSERT_EVENTUALLY(Get("rsv/later", "{.status.phase} {.status.slots[*].node}"), "Held b");
  for (const std::string field : {"placement", "startAt", "leadTime"}) {
    EXPECT_THAT(RefusalOf({"patch", "rsv/later", "--type=merge",
                           fmt::format(R"(--patch={{"spec": {{"{}": null}}}})", field)}),
                HasSubstr(field + " is immutable, except while"));
  }
  EXPECT_THAT(
      RefusalOf({"patch", "rsv/later", "--type=merge", R"(--patch={"spec": {"adopt": true}})"}),
      HasSubstr("reuse is immutable"));
  Patch("rsv/later", R"({"reuse": "Once"})");
  Patch("rsv/later", R"({"reuse": null})");
}

TEST_F(Owners, OnAFullClusterAPoolAdoptsThemAndHoldsOnceWhenItIsReplaced) {
  AddNode("a");
  Deploy(2);
  Crowd(2);
  const std::string pool =
      Reservation("web", "like: {kind: Deployment, name: web}, count: 2, adopt: true");
  Apply(pool);
  ASSERT_EVENTUALLY(Ready("web"), StartsWith("True"));
  Kubectl({"replace", "--force", "--filename=-"}, pool);
  ASSERT_EVENTUALLY(Get("rsv/web", "{.status.phase} {.status.claimed}"), "Held 2");
  RestartBerth();
  Kubectl({"delete", "pods", "--selector=app=web"});
  AwaitRunning(2);
  EXPECT_EQ(CountRunning("app=rival"), 2);
}

TEST_F(Owners, AWrongNameIsAConditionBeforeItMatters) {
  AddNode("a", {.resources = {{"nvidia.com/gpu", "8"}}});
  Apply(Reservation("typos",
                    "resources: {nvidia.com/gpus: 8}, startAt: '2099-01-01T00:00:00Z', owners: "
                    "[{controller: {kind: Job, name: trian}}]") +
        Reservation("alike", "like: {kind: CronJob, name: nightly}"));
  EXPECT_EVENTUALLY(Condition("rsv/typos", "OwnerNotFound"), HasSubstr("there is no Job trian"));
  EXPECT_EVENTUALLY(Condition("rsv/typos", "NoNodeFits"),
                    HasSubstr(R"(did you mean "nvidia.com/gpu")"));
  EXPECT_EVENTUALLY(Events("rsv/typos"), HasSubstr("NoNodeFits"));
  EXPECT_EVENTUALLY(Ready("alike"), "False WorkloadNotFound: there is no CronJob nightly");
  Apply(fmt::format(
      R"({{apiVersion: batch/v1, kind: CronJob, metadata: {{name: nightly}}, spec: {{schedule: '0 0 1 1 *', suspend: true,
      jobTemplate: {{spec: {{template: {{spec: {{schedulerName: berth, restartPolicy: Never, {}}}}}}}}}}}}})",
      kOneCpuApp));
  EXPECT_EVENTUALLY(Ready("alike"), StartsWith("True"));
}

}  // namespace
}  // namespace berth::e2e
