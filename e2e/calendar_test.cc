// Bookings, backfill and lending, while a pod of the stock scheduler waits for the same GPUs.

#include "e2e/fixture/calendar_fixture.h"
#include "e2e/fixture/environment.h"
#include "e2e/fixture/history.h"

namespace berth::e2e {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Bookings : public GpuCalendarTest {
 protected:
  using GpuCalendarTest::GpuCalendarTest;

  void RunOwner(const std::string& name, const std::string& team, int gpus,
                const std::string& spec = "") const {
    Apply(Pod(name, {.limits = Gpus(gpus), .labels = "team: " + team, .spec = spec}));
    EXPECT_EVENTUALLY(PhaseOf("pod/" + name), "Running");
  }

  // Unlike Events, also of a pod that has gone.
  std::string ReasonsTold(const std::string& pod) const {
    return Kubectl({"get", "events", "--field-selector=involvedObject.name=" + pod,
                    "--output=jsonpath={.items[*].reason}"});
  }

  // The GPUs of each shield and marker in Berth's namespace, as "shield a 8;".
  std::string Shielded() const {
    const std::string output =
        R"(--output=jsonpath={range .items[?(@.spec.containers[0].resources.requests.nvidia\.com/gpu)]}{.metadata.labels.berth\.dev/shield} )"
        R"({.spec.nodeName} {.spec.containers[0].resources.requests.nvidia\.com/gpu};{end})";
    return Kubectl(
        {"get", "pods", "--namespace=berth-system", "--selector=berth.dev/shield", output});
  }
};

TEST_F(Bookings, TheSecondForTheSameGpusIsToldAStartAtWhichItThenBooks) {
  AddGpuNode("a");
  Book("red", 8, 1h, 3h);
  AddGpuRival(1);

  Apply(Request("blue", 8, 2h, 4h));
  ASSERT_EVENTUALLY(Booked("blue"), StartsWith("False NoRoom"));
  EXPECT_EQ(Get("rsv/blue", "{.status.booking}"), "");
  ASSERT_EQ(Get("rsv/blue", "{.status.earliestStart}"), At(3h));

  Book("blue", 8, 3h, 5h);
  EXPECT_EQ(Get("rsv/blue", "{.status.earliestStart}"), "");
  EXPECT_THAT(Booked("red"), StartsWith("True"));
  EXPECT_EQ(Get("rsv", "{.items[*].status.booking.nodes[*]}"), "a a");
  EXPECT_EVENTUALLY(Shielded(), "shield a 8;");
}

TEST_F(Bookings, AnExtensionReachesThePodsUnlessItClashesWithTheNextWindow) {
  AddGpuNode("a");
  Book("red", 8, 0h, 1h);
  Book("blue", 8, 2h, 3h);
  AddGpuRival(1);
  RunOwner("worker", "red", 8);
  EXPECT_EQ(EndOf("worker"), At(1h));

  Book("red", 8, 0h, 2h);
  EXPECT_EVENTUALLY(EndOf("worker"), At(2h));

  Apply(Request("red", 8, 0h, 150min));
  EXPECT_EVENTUALLY(Condition("rsv/red", "EditRefused"), StartsWith("True NoRoom"));
  EXPECT_EQ(EndOf("worker"), At(2h));
  EXPECT_THAT(Booked("blue"), StartsWith("True"));
}

TEST_F(Bookings, ADisruptionBudgetDoesNotKeepAPodPastTheEnd) {
  AddGpuNode("a");
  Book("red", 8, 0h, 1h);
  Book("blue", 8, 1h, 2h);
  AddGpuRival(1);
  RunOwner("worker", "red", 8, "terminationGracePeriodSeconds: 1");
  Kubectl({"create", "pdb", "red", "--selector=team=red", "--min-available=1"});
  ASSERT_EVENTUALLY(Get("pdb/red", "{.status.currentHealthy} {.status.disruptionsAllowed}"), "1 0");
  ASSERT_THAT(RefusalOf({"create", "--filename=-",
                         fmt::format("--raw=/api/v1/namespaces/{}/pods/worker/eviction", ns())},
                        R"({"apiVersion": "policy/v1", "kind": "Eviction",
                            "metadata": {"name": "worker"}})"),
              HasSubstr("disruption budget"));

  History pods = History::OfPods(ns());
  const Time eviction = WholeSecondsFromNow(3s);
  Apply(Request("red", 8, 0h, Elapsed() + 3s + 1s + 10s));
  ASSERT_EVENTUALLY(pods.WhenGone("worker").has_value(), true);
  const codec::Value worker = pods.Versions()[*pods.WhenGone("worker")].object;
  EXPECT_GE(worker["metadata"]["deletionTimestamp"].Time(), eviction);
  EXPECT_TRUE(ConditionOf(worker, "DisruptionTarget"));
  EXPECT_EVENTUALLY(ReasonsTold("worker"),
                    AllOf(HasSubstr("EvictionAhead"), HasSubstr("TimeIsUp")));
}

TEST_F(Bookings, OtherPodsThatFillTheQuotaTakeTheYesBackWithAnEvent) {
  AddGpuNode("a");
  AddGpuNode("b");
  // This keeps the rival out of both nodes, whatever becomes of red.
  Book("later", 1, 5h, 6h, "count: 2, placement: {spreadBy: kubernetes.io/hostname}");
  AddGpuRival(8);
  // The rival counts for eight.
  Kubectl({"create", "quota", "gpus", "--hard=requests.nvidia.com/gpu=16"});
  ASSERT_EVENTUALLY(Get("quota/gpus", "{.status.used.*}"), "8");
  Book("red", 8, 1h, 2h);

  Apply(Pod("stranger", {.limits = Gpus(4)}));
  ASSERT_EVENTUALLY(PhaseOf("pod/stranger"), "Running");
  EXPECT_EVENTUALLY(Booked("red"), StartsWith("False QuotaLimit"));
  EXPECT_EVENTUALLY(Events("rsv/red"), HasSubstr("QuotaLimit: "));

  Kubectl({"delete", "pod/stranger"});
  EXPECT_EVENTUALLY(Booked("red"), StartsWith("True"));
}

using BookedRoom = Bookings;

TEST_F(BookedRoom, RunsAJobWhoseDeadlineIsBeforeTheWindowAndNoOther) {
  const auto job = [](std::string_view name, std::string_view deadline) {
    return fmt::format(R"(
---
apiVersion: batch/v1
kind: Job
metadata: {{name: {}}}
spec:
  {}
  template:
    spec:
      schedulerName: berth
      restartPolicy: Never
      containers: [{{name: app, image: app, resources: {{limits: {{{}}}}}}}])",
                       name, deadline, Gpus(4));
  };
  const auto pod_of = [&](std::string_view name, std::string_view path) {
    return Kubectl({"get", "pods", fmt::format("--selector=job-name={}", name),
                    fmt::format("--output=jsonpath={{range .items[*]}}{}{{end}}", path)});
  };
  AddGpuNode("a");
  Book("red", 8, 1h, 2h);
  AddGpuRival(1);

  Apply(job("endless", "") + job("long", "activeDeadlineSeconds: 3600"));
  for (const char* name : {"endless", "long"}) {
    ASSERT_EVENTUALLY(pod_of(name, "{.status.conditions[0].message}"),
                      HasSubstr("reserved for other pods"));
  }
  Apply(job("short", "activeDeadlineSeconds: 600"));
  ASSERT_EVENTUALLY(pod_of("short", "{.status.phase}"), "Running");
  EXPECT_THAT(pod_of("short", kEndsAtPath), AllOf(testing::Gt(At(10min)), testing::Lt(At(1h))));
  EXPECT_EVENTUALLY(Shielded(), "shield a 4;");

  Kubectl({"annotate", "pods", "--selector=job-name=short", "mockPod.netflix.com/runTime=0s"});
  ASSERT_EVENTUALLY(Get("job/short", "{.status.succeeded}"), "1");
  EXPECT_EVENTUALLY(Shielded(), testing::AnyOf("shield a 8;", "shield a 4;shield a 4;"));
  EXPECT_EQ(NodesOf("job-name in (endless, long)"), "");
  EXPECT_THAT(Booked("red"), StartsWith("True"));
}

TEST_F(BookedRoom, IsLentUntilItsOwnerComesAndThenGoesToNobodyElse) {
  const auto borrower = [](std::string_view name) {
    return Pod(name, {.limits = Gpus(8),
                      .annotations = "berth.dev/borrow: 'true', mockPod.netflix.com/killTime: 1s",
                      .spec = "terminationGracePeriodSeconds: 2"});
  };
  AddGpuNode("a");
  Book("red", 8, 0h, 1h, "lend: {graceSeconds: 2}");
  AddGpuRival(1);
  History pods = History::OfPods(ns());

  Apply(borrower("guest"));
  ASSERT_EVENTUALLY(PhaseOf("pod/guest"), "Running");
  EXPECT_EQ(Get("pod/guest", kBorrowedPath), Get("rsv/red", "{.metadata.uid}"));
  EXPECT_EVENTUALLY(Get("rsv/red", R"({.status.lent.nvidia\.com/gpu})"), "8");
  EXPECT_THAT(Ready("red"), StartsWith("True"));
  Apply(borrower("next"));
  ASSERT_EVENTUALLY(WhyPending("next"), HasSubstr("No Reservation has idle room"));

  RunOwner("worker", "red", 8);
  ASSERT_EVENTUALLY(pods.WhenBound("worker").has_value(), true);
  ASSERT_TRUE(pods.WhenGone("guest"));
  EXPECT_LT(pods.WhenGone("guest"), pods.WhenBound("worker"));
  EXPECT_TRUE(ConditionOf(pods.Versions()[*pods.WhenGone("guest")].object, "DisruptionTarget"));
  EXPECT_EVENTUALLY(ReasonsTold("guest"), HasSubstr("Recalled"));
  EXPECT_EQ(NodeOf("next"), "");
}

TEST_F(BookedRoom, ComesBackFromABorrowerThatWasDeletedWithALongerGrace) {
  AddGpuNode("a");
  Book("red", 8, 0h, 1h, "lend: {graceSeconds: 1}");
  AddGpuRival(1);
  Apply(Pod("guest", {.limits = Gpus(8),
                      .annotations = "berth.dev/borrow: 'true', mockPod.netflix.com/killTime: 1h",
                      .spec = "terminationGracePeriodSeconds: 1"}));
  ASSERT_EVENTUALLY(PhaseOf("pod/guest"), "Running");
  Kubectl({"delete", "pod/guest", "--grace-period=3600", "--wait=false"});

  Apply(Pod("worker", {.limits = Gpus(8), .labels = "team: red"}));
  EXPECT_EVENTUALLY(Get("pod/guest", "{.metadata.deletionGracePeriodSeconds}"),
                    testing::Ne("3600"));
  Kubectl({"delete", "pod/guest", "--force", "--ignore-not-found"});
  EXPECT_EVENTUALLY(NodeOf("worker"), "a");
}

TEST_F(BookedRoom, IsGuardedAgainstASchedulerThatIgnoresShields) {
  const auto binding = [](std::string_view pod) {
    return fmt::format(R"({{"apiVersion": "v1", "kind": "Binding", "metadata": {{"name": "{}"}},
                           "target": {{"name": "a"}}}})",
                       pod);
  };
  const std::string bindings = fmt::format("--raw=/api/v1/namespaces/{}/bindings", ns());
  AddGpuNode("a");
  Book("red", 6, 1h, 2h);
  AddGpuRival(3);
  Apply(Pod("large", {.limits = Gpus(3), .scheduler = "blind"}) +
        Pod("small", {.limits = Gpus(2), .scheduler = "blind"}));

  // The guard is switched on a moment after the first booking.
  const auto try_to_bind = [&] {
    const Result<std::string> reply = Environment::Shared().kubectl()(
        {"create", bindings + "?dryRun=All", "--filename=-"}, binding("large"));
    return reply ? "admitted" : reply.error().message;
  };
  EXPECT_EVENTUALLY(try_to_bind(), AllOf(HasSubstr("(Conflict)"), HasSubstr(ns() + "/red")));
  Kubectl({"create", bindings, "--filename=-"}, binding("small"));
  EXPECT_EVENTUALLY(PhaseOf("pod/small"), "Running");
  EXPECT_THAT(Booked("red"), StartsWith("True"));
}

}  // namespace
}  // namespace berth::e2e
