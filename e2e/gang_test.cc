// No gang starves, and none stays half bound.

#include "e2e/fixture/gang_fixture.h"
#include "e2e/fixture/history.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

// Two nodes of two CPUs, and always more pods of one CPU than those can run.
class GangsInAStream : public GangTest {
 protected:
  void AddNodesAndProfile(int hold_after_seconds) const {
    AddNode("n1", {.cpu = "2"});
    AddNode("n2", {.cpu = "2"});
    GatherAfter(hold_after_seconds);
  }

  static std::string SmallPods(std::string_view scheduler, std::string_view annotations,
                               std::string_view spec) {
    return fmt::format(
        "template: {{metadata: {{labels: {{app: small, by: {0}}}, annotations: {{{1}}}}}, spec: "
        "{{schedulerName: {0}, containers: [{{name: app, image: app, resources: {{requests: "
        "{{cpu: 1}}}}}}], {2}}}}}",
        scheduler, annotations, spec);
  }

  // Its pods run until the test ends them, and are then replaced.
  void StartStream() const {
    for (const char* scheduler : {"berth", "default-scheduler"}) {
      Apply(
          fmt::format("---\n{{apiVersion: apps/v1, kind: ReplicaSet, metadata: {{name: {0}}}, "
                      "spec: {{replicas: 6, selector: {{matchLabels: {{by: {0}}}}}, {1}}}}}",
                      scheduler, SmallPods(scheduler, "", "")));
      // Two schedulers that start on free room together may overfill a node.
      ASSERT_EVENTUALLY(Bound("app=small"), SizeIs(4));
    }
  }

  // Its pods end by themselves, and not at the same time.
  void StartStreamOfJobs() const {
    for (const auto& [scheduler, millis] :
         {std::pair("berth", 1700), {"default-scheduler", 2300}}) {
      const std::string run_time = fmt::format("mockPod.netflix.com/runTime: {}ms", millis);
      Apply(
          fmt::format("---\n{{apiVersion: batch/v1, kind: Job, metadata: {{name: {}}}, "
                      "spec: {{parallelism: 6, completions: 100000, {}}}}}",
                      scheduler, SmallPods(scheduler, run_time, "restartPolicy: Never")));
      ASSERT_EVENTUALLY(Bound("app=small"), SizeIs(testing::Ge(4)));
    }
  }

  void End(const std::string& pod) const { Kubectl({"delete", "pod", pod}); }
};

TEST_F(GangsInAStream, AGangStartsOnceThePodsThatWereThereHaveEnded) {
  AddNodesAndProfile(1);
  StartStream();
  const std::vector<std::string> there = Bound("app=small");
  Apply(Gang("train", 2, {.requests = "cpu: 2"}));
  ASSERT_EVENTUALLY(GangHolds(), GatheringFor("train"));

  for (const std::string& pod : there) {
    EXPECT_THAT(Bound("gang=train"), IsEmpty());
    End(pod);
  }
  EXPECT_EVENTUALLY(Bound("gang=train"), SizeIs(2));
  EXPECT_EVENTUALLY(GangHolds(), "");
  EXPECT_EVENTUALLY(ShieldPods(), "");
  EXPECT_THAT(Bound("app=small"), IsEmpty());

  Kubectl({"delete", "pods", "--selector=gang=train"});
  EXPECT_EVENTUALLY(Bound("app=small"), SizeIs(testing::Ge(4)));
}

TEST_F(GangsInAStream, WithoutGatheringTheStreamTakesEachCpuAsItComesFree) {
  AddNodesAndProfile(0);
  StartStream();
  Apply(Gang("train", 2, {.requests = "cpu: 2"}));
  ASSERT_EVENTUALLY(WhyPending("train-1"), HasSubstr("needs 2 pods placed together"));
  for (const std::string& pod : Bound("app=small")) {
    End(pod);
    ASSERT_EVENTUALLY(Bound("app=small"), SizeIs(testing::Ge(4)));
  }
  EXPECT_THAT(Bound("gang=train"), IsEmpty());
  EXPECT_EQ(GangHolds(), "");
}

TEST_F(GangsInAStream, TwoGangsRunInTurnAndOneThatCanNeverFitHoldsNothing) {
  AddNodesAndProfile(1);
  StartStreamOfJobs();
  History holds = History::OfReservations(ns());
  History pods = History::OfPods(ns());
  // Two of its pods would fit, and it is the oldest.
  Apply(Gang("huge", 3, {.requests = "cpu: 2"}));
  const PodOptions brief{.requests = "cpu: 2", .annotations = "mockPod.netflix.com/runTime: 1s"};
  Apply(Gang("first", 2, brief) + Gang("second", 2, brief));

  for (const char* pod : {"first-0", "first-1", "second-0", "second-1"})
    ASSERT_EVENTUALLY(PhaseOf(fmt::format("pod/{}", pod)), "Succeeded");
  ASSERT_EVENTUALLY(pods.WhenBound("second-0") && pods.WhenBound("second-1"), true);
  const auto [a, b] = std::pair(pods.WhenBound("first-0"), pods.WhenBound("first-1"));
  const auto [c, d] = std::pair(pods.WhenBound("second-0"), pods.WhenBound("second-1"));
  EXPECT_TRUE(std::max(a, b) < std::min(c, d) || std::max(c, d) < std::min(a, b));

  EXPECT_EVENTUALLY(GangHolds(), "");
  const size_t small_so_far = Bound("app=small").size();
  EXPECT_EVENTUALLY(Bound("app=small"), SizeIs(testing::Gt(small_so_far)));
  EXPECT_THAT(Bound("gang=huge"), IsEmpty());
  EXPECT_THAT(holds.Versions(), Not(IsEmpty()));
  for (const History::Version& it : holds.Versions()) {
    EXPECT_THAT(it.object["metadata"]["annotations"]["berth.dev/gang"].String(),
                Not(testing::EndsWith("/huge")));
  }
}

class GangsInAFailover : public GangTest {
 protected:
  void TearDown() override {
    if (!IsSkipped()) {
      Kubectl({"delete", "--ignore-not-found", "priorityclass/" + ns(),
               "validatingadmissionpolicy/" + ns(), "validatingadmissionpolicybinding/" + ns()});
    }
    GangTest::TearDown();
  }

  // So that the kill falls between two Bindings, however slow the test is.
  void BarBindingOf(const std::string& pod) const {
    Apply(fmt::format(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: {0}}}
spec:
  matchConstraints:
    resourceRules:
    - {{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/binding]}}
  validations: [{{expression: "request.name != '{1}'", message: barred by the test}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: {0}}}
spec: {{policyName: {0}, validationActions: [Deny]}})",
                      ns(), pod));
    ASSERT_EVENTUALLY(IsBarred(pod), true);
  }

  void AllowBindingOf(const std::string& pod) const {
    Kubectl({"delete", "validatingadmissionpolicybinding", ns()});
    ASSERT_EVENTUALLY(IsBarred(pod), false);
  }

  bool IsBarred(const std::string& pod) const {
    const auto reply = cluster().kubectl()(
        {"create", fmt::format("--raw=/api/v1/namespaces/{}/pods/{}/binding?dryRun=All", ns(), pod),
         "--filename=-"},
        fmt::format(R"({{"metadata": {{"name": "{}"}}, "target": {{"name": "n1"}}}})", pod));
    return !reply && reply.error().message.find("barred by the test") != std::string::npos;
  }
};

TEST_F(GangsInAFailover, TheNextLeaderBindsTheRestOfAGangBeforeHigherAndOlderPods) {
  AddNode("n1", {.cpu = "2"});
  AddNode("n2", {.cpu = "2"});
  GatherAfter(0);
  Kubectl({"create", "priorityclass", ns(), "--value=1000", "--preemption-policy=Never"});
  const std::string gated = "schedulingGates: [{name: test}]";
  Apply(Pod("older", {.requests = "cpu: 2", .spec = gated}) +
        Pod("higher", {.requests = "cpu: 2", .spec = gated + ", priorityClassName: " + ns()}));
  BarBindingOf("train-1");
  Apply(Gang("train", 2, {.requests = "cpu: 2"}));
  ASSERT_EVENTUALLY(Bound("gang=train"), testing::ElementsAre("train-0"));

  KillBerth();
  AllowBindingOf("train-1");
  for (const char* pod : {"older", "higher"})
    Kubectl({"patch", "pod", pod, "--type=merge", R"(--patch={"spec": {"schedulingGates": []}})"});
  ASSERT_EQ(NodeOf("train-1"), "");
  Kubectl({"delete", "lease/berth", "--namespace=berth-system"});  // It would take 15 seconds.
  RestartBerth();

  EXPECT_EVENTUALLY(Bound("gang=train"), SizeIs(2));
  for (const char* pod : {"older", "higher"})
    EXPECT_EVENTUALLY(WhyPending(pod), HasSubstr("2 Insufficient cpu"));
}

}  // namespace
}  // namespace berth::e2e
