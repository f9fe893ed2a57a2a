// What autoscalers and kubelets go by in the pods that Berth writes, on a real API server. Those
// with a real Cluster Autoscaler are in autoscaler/.

#include <sstream>

#include "base/file.h"
#include "e2e/fixture/rival_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Autoscaling : public RivalTest {
 protected:
  using RivalTest::RivalTest;

  static std::string Launch(std::string_view spec) {
    return Reservation(
        "launch", fmt::format("owners: [{{selector: {{matchLabels: {{app: web}}}}}}], {}", spec));
  }

  // `json_path` of each of this test's shield pods of the role, and a space after each.
  std::string OfEach(const std::string& role, const std::string& json_path) const {
    std::istringstream lines(Kubectl(
        {"get", "pods", "--namespace=berth-system", "--selector=berth.dev/shield=" + role,
         R"(--output=jsonpath={range .items[*]}{.metadata.annotations.berth\.dev/reservation} )" +
             json_path + R"({"\n"}{end})"}));
    std::string values;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(ns() + "/")) values += line.substr(line.find(' ') + 1) + " ";
    }
    return values;
  }

  void AddTaintedNode(const std::string& name, const std::string& key,
                      const lab::NodeOptions& options = {}) const {
    std::string node = lab::NodeManifest(name, options);
    node.insert(
        1, fmt::format(R"("spec": {{"taints": [{{"key": "{}", "effect": "NoSchedule"}}]}},)", key));
    Kubectl({"create", "--filename=-"}, node);
    EXPECT_EVENTUALLY(Get("node/" + name, "{.spec.taints[*].key}"), key);
  }

  std::string WhatPodsTolerate() const {
    return Get("priorityclass/berth-shield",
               R"({.metadata.annotations.berth\.dev/extended-resource-toleration})");
  }

  void TearDown() override {
    RivalTest::TearDown();
    if (!IsSkipped() && !HasFatalFailure()) {
      EXPECT_EVENTUALLY(OfEach("pending", "{.metadata.name}"), "");
    }
  }
};

TEST_F(Autoscaling, ShieldsAreAdmittedWithAnAffinityThatNoPodMayHave) {
  AddTaintedNode("n2", "dedicated");
  for (const std::string term :
       {"matchFields: [{key: metadata.name, operator: In, values: [n1, n2, N_3]}]",
        "matchFields: [{key: metadata.name, operator: NotIn, values: [n1, n3]}]",
        "matchExpressions: [{key: pool, operator: NotIn, values: ['spot/*']}]",
        "matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [n2, 'a b']}]"}) {
    Apply(Launch(fmt::format(
        "resources: {{cpu: 1}}, placement: {{tolerations: [{{key: dedicated, operator: Exists}}], "
        "nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: "
        "[{{{}}}]}}}}}}",
        term)));
    EXPECT_EVENTUALLY(OfEach("shield", "{.status.phase}"), "Running ");
    Kubectl({"delete", "rsv/launch"});
    EXPECT_EVENTUALLY(OfEach("shield", "{.status.phase}"), "");
  }
}

TEST_F(Autoscaling, NeitherASlotNorItsPendingShieldToleratesAGpuTaintUnasked) {
  AddTaintedNode("gpu", "nvidia.com/gpu", {.resources = {{"nvidia.com/gpu", "1"}}});
  Apply(Launch("resources: {nvidia.com/gpu: 1}"));
  EXPECT_EVENTUALLY(OfEach("pending", "{.status.conditions[0].reason}"), "Unschedulable ");
  EXPECT_THAT(OfEach("pending", "{.spec.tolerations}"), Not(HasSubstr("nvidia")));
  EXPECT_THAT(Ready("launch"), HasSubstr("untolerated taint"));
}

TEST_F(Autoscaling, OnlyTheOwnersThatNoSlotWillTakeAskForNodes) {
  AddNode("small", {.cpu = "1"});
  const PodOptions web{.requests = "cpu: 4", .labels = "app: web"};
  Apply(Pod("web-1", web) + Pod("web-2", web) + Pod("web-3", web));
  ASSERT_EVENTUALLY(WhyPending("web-3"), StartsWith("False Unschedulable"));
  Apply(Launch("count: 2, resources: {cpu: 4}"));
  EXPECT_EVENTUALLY(ShieldPods(), "pending -\npending -\n");
  EXPECT_EQ(Get("pods", "{.items[*].status.conditions[0].reason}"),
            "WaitingForSlot WaitingForSlot Unschedulable");
}

TEST_F(Autoscaling, APendingShieldNamesItsZoneAndNeitherAHostnameNorAVirtualNode) {
  AddNode("a", {.labels = {{"zone", "a"}}});
  AddNode("b", {.labels = {{"zone", "b"}}});
  Apply(Launch("count: 2, resources: {cpu: 4}, placement: {packBy: zone}"));
  EXPECT_EVENTUALLY(
      OfEach("pending", "{.spec.affinity}"),
      AllOf(HasSubstr(R"({"key":"zone","operator":"In","values":["a"]})"),
            HasSubstr(R"({"key":"liqo.io/type","operator":"NotIn","values":["virtual-node"]})")));
  Kubectl({"delete", "rsv/launch"});

  for (const std::string rule : {"packBy", "spreadBy"}) {
    Apply(Reservation(rule == "packBy" ? "packed" : "spread",
                      "count: 2, resources: {cpu: 5}, owners: [{pod: web}], placement: {" + rule +
                          ": kubernetes.io/hostname}"));
  }
  EXPECT_EVENTUALLY(OfEach("pending", "{.spec.containers[0].resources.requests.cpu}"), "10 5 5 ");
  EXPECT_THAT(OfEach("pending", "{.spec}"),
              Not(testing::ContainsRegex("hostname|matchFields|topologySpread|podAntiAffinity")));
}

TEST_F(Autoscaling, PendingShieldsAvoidEachOtherAsTheirPodsDo) {
  AddNode("a");
  Apply(TemplateOfLoners() +
        Reservation("launch", "like: {kind: PodTemplate, name: web}, count: 2"));
  ASSERT_EVENTUALLY(ShieldPods(), testing::AnyOf("pending -\nshield a\n", "shield a\npending -\n"));
  EXPECT_EQ(
      OfEach("pending",
             "{.spec.affinity.podAntiAffinity.*[1].labelSelector.matchExpressions[0].values[0]}"),
      OfEach("shield", R"({.metadata.labels.berth\.dev/shield-group})"));
}

TEST_F(Autoscaling, WhatASlotHasGatheredHasAShieldEvenIfThatIsOnlyHugePages) {
  AddNode("a", {.resources = {{"hugepages-2Mi", "4Mi"}}});
  Apply(Rival("busy", "cpu: 4"));
  ASSERT_EVENTUALLY(NodeOf("busy"), "a");
  Apply(Launch("placement: {nodeName: a}, leadTime: 1h, resources: {cpu: 2, hugepages-2Mi: 4Mi}"));
  const std::string requests = "{.spec.containers[0].resources.requests['cpu','hugepages-2Mi']}";
  EXPECT_EVENTUALLY(OfEach("shield", requests), "0 4Mi ");
  EXPECT_EVENTUALLY(OfEach("marker", requests), "2 ");
}

TEST_F(Autoscaling, TheRestOfAPoolMayBeOnlyHugePages) {
  AddNode("a", {.resources = {{"hugepages-2Mi", "4Mi"}}});
  Apply(Launch("reuse: Pool, resources: {cpu: 2, memory: 1Gi, hugepages-2Mi: 4Mi}"));
  ASSERT_EVENTUALLY(Ready("launch"), StartsWith("True"));
  Apply(Pod("web", {.requests = "cpu: 2, memory: 1Gi", .labels = "app: web"}));
  EXPECT_EVENTUALLY(OfEach("shield",
                           "{.spec.containers[0].resources.requests['cpu','memory','hugepages-2Mi']"
                           "} {.status.phase}"),
                    "0 0 4Mi Running ");
  EXPECT_THAT(Ready("launch"), StartsWith("True"));
}

TEST_F(Autoscaling, AWaitingStockPodDoesNotGetTheRoomOfANodeThatOpens) {
  AddNode("small", {.cpu = "1"});
  AddRival("cpu: 4");
  Apply(Launch("resources: {cpu: 4}"));
  for (const std::string taint : {"node.cilium.io/agent-not-ready", "readiness.k8s.io/cni",
                                  "startup-taint.cluster-autoscaler.kubernetes.io/gpu"}) {
    AddTaintedNode("new", taint);
    ASSERT_EVENTUALLY(ShieldPods(), "marker new\npending -\n");
    Kubectl({"taint", "node", "new", taint + "-"});
    ASSERT_EVENTUALLY(ShieldPods(), "shield new\n");
    EXPECT_EQ(NodeOf("rival"), "");
    Kubectl({"delete", "node/new"});
    ASSERT_EVENTUALLY(ShieldPods(), "pending -\n");
  }
}

TEST_F(Autoscaling, ShieldsOnOtherPlatformsRunAPauseImageUnderRestrictedPodSecurity) {
  ASSERT_THAT(Get("namespace/berth-system", "{.metadata.labels}"),
              HasSubstr(R"(enforce":"restricted)"));
  AddNode("mainframe", {.labels = {{"kubernetes.io/arch", "s390x"}}});
  AddNode("windows", {.labels = {{"kubernetes.io/os", "windows"}}});
  AddNode("arm", {.labels = {{"kubernetes.io/arch", "arm64"}}});
  Apply(Launch("count: 3, resources: {cpu: 4}"));
  ASSERT_EVENTUALLY(ShieldPods(), testing::MatchesRegex("(shield [a-z]+\n){3}"));
  const std::string shields = OfEach("shield",
                                     "{.spec.nodeName},{.spec.os.name},{.spec.containers[0].image},"
                                     "{.spec.containers[0].command};");
  EXPECT_THAT(shields, testing::ContainsRegex("mainframe,,[^,]*/pause:[^,]*,;"));
  EXPECT_THAT(shields, testing::ContainsRegex("windows,windows,[^,]*/pause:[^,]*,;"));
  EXPECT_EVENTUALLY(Ready("launch"), StartsWith("True"));
}

class KarpenterSteps : public Autoscaling {
 protected:
  KarpenterSteps() : Autoscaling({.simulated_nodes = true, .processes = true}) {}

  void SetDrifted(std::string_view status) const {
    Apply(
        fmt::format("{{apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {{name: old}}, "
                    "status: {{nodeName: old, "
                    "conditions: [{{type: Drifted, status: '{}'}}]}}}}",
                    status));
  }
  std::string DoNotDisrupt() const {
    return OfEach("shield",
                  R"({.spec.nodeName}={.metadata.annotations.karpenter\.sh/do-not-disrupt})");
  }
};

TEST_F(KarpenterSteps, ADriftedNodeIsReplacedUnderAReadyReservation) {
  Apply(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: nodeclaims.karpenter.sh}
spec:
  group: karpenter.sh
  scope: Cluster
  names: {kind: NodeClaim, plural: nodeclaims}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}})");
  Kubectl({"wait", "crd/nodeclaims.karpenter.sh", "--for=condition=Established"});
  RestartBerth();  // Or it would take up to a minute to find the new kind.
  const lab::NodeOptions ssd{.labels = {{"disk", "ssd"}}};
  AddNode("old", ssd);
  Apply(Launch("resources: {cpu: 4}, placement: {nodeSelector: {disk: ssd}}"));
  ASSERT_EVENTUALLY(Ready("launch"), StartsWith("True"));
  AddRival("cpu: 4");
  EXPECT_EQ(DoNotDisrupt(), "old=true ");
  EXPECT_EQ(OfEach("shield", "{.spec.nodeSelector.disk}"), "ssd ");

  const auto log = cluster().files() / "karpenter-watch.log";
  const auto watch = [&](const std::string& ns, const std::string& what, const std::string& path) {
    return lab::Process::Start(
               {*lab::KubernetesAssets() / "kubectl", "--kubeconfig", cluster().kubeconfig(), "get",
                what, "--namespace", ns, "--watch", "--output=jsonpath=" + path + R"({"\n"})"},
               log)
        .value();
  };
  const auto readiness = watch(ns(), "rsv", "Ready={.status.conditions[0].status}");
  const auto roles = watch("berth-system", "pods", R"({.metadata.labels.berth\.dev/shield})");
  ASSERT_EVENTUALLY(ReadFile(log).value_or(""),
                    AllOf(HasSubstr("Ready=True"), HasSubstr("shield")));

  SetDrifted("True");
  EXPECT_EVENTUALLY(DoNotDisrupt(), "old= ");
  SetDrifted("False");
  EXPECT_EVENTUALLY(DoNotDisrupt(), "old=true ");
  Kubectl({"taint", "node", "old", "karpenter.sh/disrupted:NoSchedule"});  // Expiry begins here.
  EXPECT_EVENTUALLY(DoNotDisrupt(), "old= ");
  AddTaintedNode("new", "karpenter.sh/unregistered", ssd);
  ASSERT_EVENTUALLY(ShieldPods(), "marker new\nshield old\n");
  Kubectl({"taint", "node", "new", "karpenter.sh/unregistered-"});
  EXPECT_EVENTUALLY(DoNotDisrupt(), "new=true ");
  Kubectl({"delete", "node/old"});

  EXPECT_EQ(NodeOf("rival"), "");
  EXPECT_THAT(ReadFile(log).value_or(""),
              AllOf(HasSubstr("marker"), Not(HasSubstr("Ready=False")), Not(HasSubstr("pending"))));
  Kubectl({"delete", "crd/nodeclaims.karpenter.sh"});
}

class ManagedAdmission : public Autoscaling {
 protected:
  ManagedAdmission()
      : Autoscaling({.simulated_nodes = true,
                     .processes = true,
                     .admission_plugins = "ExtendedResourceToleration"}) {}
};

TEST_F(ManagedAdmission, ASlotGoesWhereAdmissionLetsItsPod) {
  AddTaintedNode("gpu", "nvidia.com/gpu", {.resources = {{"nvidia.com/gpu", "1"}}});
  Apply(Launch("resources: {nvidia.com/gpu: 1}"));
  EXPECT_EVENTUALLY(Ready("launch"), StartsWith("True"));
  EXPECT_EQ(WhatPodsTolerate(), "true");
}

}  // namespace
}  // namespace berth::e2e
