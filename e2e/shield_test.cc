// Holds as the stock scheduler, autoscalers and `kubectl drain` see them.

#include "e2e/fixture/rival_fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Shields : public RivalTest {
 protected:
  using RivalTest::RivalTest;

  void Hold(const std::string& name, const std::string& spec) const {
    Apply(Reservation(name, fmt::format("owners: [{{pod: {}}}], {}", name, spec)));
  }

  // As a real node joins: not ready at first.
  void Join(const std::string& node, const std::string& once_shield_pods_are) const {
    std::string manifest = lab::NodeManifest(node);
    manifest.insert(
        1,
        R"("spec": {"taints": [{"key": "node.cloudprovider.kubernetes.io/uninitialized", "effect": "NoSchedule"}]}, )");
    Kubectl({"create", "--filename=-"}, manifest);
    EXPECT_EVENTUALLY(ShieldPods(), HasSubstr(once_shield_pods_are));
    Kubectl({"taint", "node", node, "node.cloudprovider.kubernetes.io/uninitialized-"});
  }
};

TEST_F(Shields, ASlotThatFitsNowhereAsksForANodeAndGetsItBeforeTheRival) {
  Hold("web", "resources: {cpu: 4}, placement: {nodeSelector: {kubernetes.io/os: linux}}");
  AddRival("cpu: 4");
  EXPECT_EVENTUALLY(Kubectl({"get", "pods", "--namespace=berth-system",
                             "--selector=berth.dev/shield=pending", "--output=yaml"}),
                    AllOf(HasSubstr("reason: Unschedulable"), HasSubstr("kubernetes.io/os: linux"),
                          HasSubstr(R"(cpu: "4")")));

  Join("a", "marker a");
  EXPECT_EVENTUALLY(Ready("web"), StartsWith("True"));
  EXPECT_EVENTUALLY(ShieldPods(), "shield a\n");
  Apply(Pod("web", {.requests = "cpu: 4"}));
  EXPECT_EVENTUALLY(NodeOf("web"), "a");
  EXPECT_EVENTUALLY(ShieldPods(), "");
  EXPECT_EQ(NodeOf("rival"), "");
}

class ARestartedScheduler : public Shields {
 protected:
  ARestartedScheduler() : Shields({.simulated_nodes = true, .processes = true}) {}
};

TEST_F(ARestartedScheduler, IsKeptOutAndThenRemindedOfTheMarker) {
  AddNode("a");
  Kubectl({"cordon", "a"});
  Hold("web", "resources: {cpu: 4}, placement: {nodeName: a}");
  ASSERT_EVENTUALLY(ShieldPods(), "marker a\n");
  cluster().StopScheduler();
  ASSERT_TRUE(cluster().StartScheduler());

  Apply(Pod("rival", {.requests = "cpu: 4",
                      .spec = "tolerations: [{operator: Exists}]",
                      .scheduler = "default-scheduler"}));
  // Only a scheduler that counts the marker says this.
  EXPECT_EVENTUALLY(WhyPending("rival"), HasSubstr("Insufficient cpu"));
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(Shields, ADrainFinishesAndTheSlotsMove) {
  AddNode("a");
  Hold("web", "resources: {cpu: 1}, count: 2");
  ASSERT_EVENTUALLY(Ready("web"), StartsWith("True"));
  AddNode("b", {.cpu = "2"});
  AddRival("cpu: 3");
  Kubectl({"drain", "a", "--timeout=90s"});
  EXPECT_EVENTUALLY(ShieldPods(), "shield b\nshield b\n");
  EXPECT_EVENTUALLY(Get("rsv/web", "{.status.phase} {.status.slots[*].node}"), "Held b b");
}

TEST_F(Shields, DevicesAndHugePagesAreShieldedToo) {
  AddNode("a", {.resources = {{"nvidia.com/gpu", "8"}, {"hugepages-2Mi", "1Gi"}}});
  Hold("train", "resources: {memory: 1Gi, nvidia.com/gpu: 8, hugepages-2Mi: 1Gi}");
  EXPECT_EVENTUALLY(Ready("train"), StartsWith("True"));
}

TEST_F(Shields, ALimitRangeInBerthsNamespaceChangesNoShieldsSize) {
  AddNode("a");
  Kubectl({"apply", "--namespace=berth-system", "--filename=-"}, R"(
{apiVersion: v1, kind: LimitRange, metadata: {name: defaults},
 spec: {limits: [{type: Container, default: {cpu: 500m, memory: 512Mi, ephemeral-storage: 1Gi}}]}})");
  Hold("cores", "resources: {cpu: 2}");
  Hold("memory", "resources: {memory: 2Gi}");
  EXPECT_EVENTUALLY(Ready("cores") + Ready("memory"), testing::MatchesRegex("True.*True.*"));
  EXPECT_THAT(
      Kubectl({"get", "pods", "--namespace=berth-system", "--selector=berth.dev/shield=shield",
               "--output=jsonpath={.items[*].spec.containers[0].resources.requests}"}),
      AllOf(HasSubstr(R"({"cpu":"2","ephemeral-storage":"0","memory":"0"})"),
            HasSubstr(R"({"cpu":"0","ephemeral-storage":"0","memory":"2Gi"})")));
  Kubectl({"delete", "limitrange/defaults", "--namespace=berth-system"});
}

TEST_F(Shields, AWholeNodeSlotGathersThroughAStreamOfSmallPods) {
  AddNode("a");
  Apply(Pod("old-1", {.requests = "cpu: 2"}) +
        Pod("old-2", {.requests = "cpu: 1", .scheduler = "default-scheduler"}));
  ASSERT_EVENTUALLY(NodeOf("old-1") + NodeOf("old-2"), "aa");
  AddRival("cpu: 2");
  Hold("train", "resources: {cpu: 4}, leadTime: 1h");
  ASSERT_EVENTUALLY(ShieldPods(), HasSubstr("marker a"));
  EXPECT_EVENTUALLY(Ready("train"), StartsWith("False Gathering"));

  int made = 0;
  for (const std::string ending : {"old-1", "old-2"}) {
    for (const std::string scheduler : {"berth", "default-scheduler"}) {
      const std::string name = fmt::format("small-{}", ++made);
      Apply(Pod(name, {.requests = "cpu: 500m", .scheduler = scheduler}));
      EXPECT_EVENTUALLY(WhyPending(name), StartsWith("False Unschedulable"));
    }
    Kubectl({"annotate", "pod", ending, "mockPod.netflix.com/runTime=0s"});
    EXPECT_EVENTUALLY(PhaseOf("pod/" + ending), "Succeeded");
  }
  EXPECT_EVENTUALLY(ShieldPods(), "shield a\n");
  EXPECT_EVENTUALLY(Ready("train"), StartsWith("True"));
  EXPECT_EQ(Kubectl({"get", "pods", "--field-selector=spec.nodeName=a", "--output=name"}),
            "pod/old-1\npod/old-2\n");
}

TEST_F(Shields, APolicyBindsScalingAndAPreemptingReservationEvicts) {
  AddNode("a");
  Apply(Pod("job", {.requests = "cpu: 4"}) + R"(
---
apiVersion: berth.dev/v1alpha1
kind: ReservationPolicy
metadata: {name: teams}
spec: {maxHeld: {cpu: 2}, maxPriority: 100})");
  ASSERT_EVENTUALLY(NodeOf("job"), "a");
  Hold("web",
       "resources: {cpu: 1}, priorityClassName: berth-shield, preemptionPolicy: "
       "PreemptLowerPriority");
  ASSERT_EVENTUALLY(Ready("web"), StartsWith("False Unschedulable")) << "that class never preempts";
  Hold("web",
       "resources: {cpu: 1}, priorityClassName: system-node-critical, preemptionPolicy: "
       "PreemptLowerPriority");
  EXPECT_EVENTUALLY(Ready("web"), StartsWith("True"));
  EXPECT_FALSE(Exists("pod/job"));

  Kubectl({"scale", "rsv/web", "--replicas=3"});
  EXPECT_EVENTUALLY(Ready("web"), HasSubstr("1 of 3 slots are not held: ReservationPolicy teams"));
}

TEST_F(Shields, AHoldThatCannotHelpSaysWhy) {
  AddNode("a");
  Kubectl({"create", "quota", "team", "--hard=requests.cpu=1"});
  ASSERT_EVENTUALLY(Get("quota/team", R"({.status.used.requests\.cpu})"), "0");
  Apply(R"({apiVersion: berth.dev/v1alpha1, kind: ReservationPolicy, metadata: {name: teams},
            spec: {maxHeld: {cpu: 2}}})");
  Hold("web", "resources: {cpu: 2}");
  Apply(Pod("web", {.requests = "cpu: 1", .scheduler = "default-scheduler"}));
  EXPECT_EVENTUALLY(Events("rsv/web"), AllOf(HasSubstr("QuotaShort: ResourceQuota team"),
                                             HasSubstr("OwnerNotScheduledByBerth: pod web")));
}

class Handovers : public Shields {
 protected:
  Handovers() : Shields({.simulated_nodes = true, .processes = true}) {}

  // Stops a handover at a step, by having the API server refuse that write.
  void Refuse(std::string_view operation, std::string_view resource,
              std::string_view name_prefix) const {
    Apply(fmt::format(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: barrier}}
spec:
  matchConstraints:
    resourceRules:
    - {{apiGroups: ["*"], apiVersions: ["*"], operations: [{}], resources: [{}]}}
    - {{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [probe]}}
  validations: [{{expression: "!request.name.startsWith('{}') && request.name != 'probe'"}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: barrier}}
spec: {{policyName: barrier, validationActions: [Deny]}})",
                      operation, resource, name_prefix));
    EXPECT_EVENTUALLY(IsRefusing(), true);
  }
  void Allow() const {
    Kubectl({"delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", "barrier"});
    EXPECT_EVENTUALLY(IsRefusing(), false);
  }
  bool IsRefusing() const {
    return !cluster().kubectl()({"create", "configmap", "probe", "--dry-run=server"});
  }
};

TEST_F(Handovers, KilledAtAnyStepBerthGivesTheSlotToOneOwnerAndLeavesNothing) {
  struct Step {
    std::string operation, resource, name_prefix;
    std::function<bool(const std::string& owner)> is_reached;
  };
  const std::vector<Step> steps = {
      {"DELETE", "pods", "shield",
       [&](auto&) { return ShieldPods().find("marker a") != std::string::npos; }},
      {"UPDATE", "reservations/status", "",
       [&](auto&) { return ShieldPods() == "marker a\nshield a\nshield a\n"; }},
      {"CREATE", "pods/binding", "",
       [&](auto& owner) { return WhyPending(owner).find("rejected") != std::string::npos; }},
      {"DELETE", "pods", "marker", [&](auto& owner) { return NodeOf(owner) == "a"; }},
  };
  ReviveBerth();
  AddNode("a");
  Apply(Reservation(
      "web", "resources: {cpu: 1}, count: 4, owners: [{selector: {matchLabels: {app: web}}}]"));
  ASSERT_EVENTUALLY(Ready("web"), StartsWith("True"));
  AddRival("cpu: 1");

  std::string shields = "shield a\nshield a\nshield a\nshield a\n";
  for (size_t i = 0; i < steps.size(); ++i) {
    SCOPED_TRACE(steps[i].operation + " " + steps[i].resource);
    const std::string owner = fmt::format("web-{}", i);
    Refuse(steps[i].operation, steps[i].resource, steps[i].name_prefix);
    Apply(Pod(owner, {.requests = "cpu: 1", .labels = "app: web"}));
    EXPECT_EVENTUALLY(steps[i].is_reached(owner), true);
    KillBerth();
    Allow();
    ReviveBerth();
    ASSERT_EVENTUALLY(NodeOf(owner), "a");
    shields.erase(0, shields.find('\n') + 1);
    EXPECT_EVENTUALLY(ShieldPods(), shields);
    EXPECT_EVENTUALLY(Get("rsv/web", "{.status.claimed} {.status.held}"),
                      fmt::format("{} {}", i + 1, 3 - i));
  }
  EXPECT_THAT(
      Get("rsv/web", "{.status.slots[*].pod.name}"),
      AllOf(HasSubstr("web-0"), HasSubstr("web-1"), HasSubstr("web-2"), HasSubstr("web-3")));
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(Handovers, ManyAtOnceCauseNoConflictOverTheStatus) {
  constexpr int kOwners = 80;
  AddNode("a");
  Apply(Reservation("web", fmt::format("resources: {{cpu: 50m}}, count: {}, "
                                       "owners: [{{selector: {{matchLabels: {{app: web}}}}}}]",
                                       kOwners)));
  ASSERT_EVENTUALLY(Ready("web"), StartsWith("True"));
  const auto conflicts = [&] {
    const std::string metrics = berth().HttpGet("/metrics").value();
    const size_t line = std::min(metrics.find(R"({code="409",method="PUT"})"), metrics.size());
    return metrics.substr(line, metrics.find('\n', line) - line);
  };
  const std::string before = conflicts();

  std::string owners;
  for (int i = 0; i < kOwners; ++i)
    owners += Pod(fmt::format("web-{}", i), {.requests = "cpu: 50m", .labels = "app: web"});
  Kubectl({"create", "--filename=-"}, owners);
  EXPECT_EVENTUALLY(PhaseOf("rsv/web"), "Claimed");
  EXPECT_EQ(conflicts(), before);
}

TEST_F(Handovers, MetricsShowWhatANamespaceHoldsAndForgetItAfterwards) {
  AddNode("a");
  Hold("web", "resources: {cpu: 4}, reuse: Pool");
  Apply(Pod("web", {.requests = "cpu: 1500m", .annotations = "berth.dev/claim: Require"}));
  const auto metrics = [&] { return berth().HttpGet("/metrics").value_or(""); };
  const std::string labels = fmt::format(R"({{namespace="{}",resource="cpu"}})", ns());
  EXPECT_EVENTUALLY(metrics(), AllOf(HasSubstr("berth_reservation_held" + labels + " 4\n"),
                                     HasSubstr("berth_reservation_claimed" + labels + " 1.5\n"),
                                     HasSubstr("berth_reservation_idle" + labels + " 2.5\n")));
  Kubectl({"delete", "rsv/web"});
  EXPECT_EVENTUALLY(metrics(), testing::Not(HasSubstr(labels)));
}

}  // namespace
}  // namespace berth::e2e
