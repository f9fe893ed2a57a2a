#include "controllers/virtual_kubelet/plan.h"

#include <gmock/gmock.h>

namespace berth::virtual_kubelet {
namespace {

using namespace std::chrono_literals;
using Action = Step::Action;
using testing::HasSubstr;

class PlanTest : public testing::Test {
 protected:
  // Takes one step, and has the pod keep the status.
  Action Next() {
    const Step step = NextStep(pod, twin ? &*twin : nullptr, departed ? &*departed : nullptr, c);
    pod.status = step.status;
    return step.action;
  }

  void Run() {
    twin = {.status = {.phase = "Running",
                       .conditions = {{"Ready", "True"}},
                       .containers = {{.name = "app", .ready = true}, {.name = "injected"}}}};
    pod.status = Mirrored(pod, *twin, c.now);
  }

  void LeaveUnschedulable() {
    twin = {.status = {.conditions = {{"PodScheduled", "False", "Unschedulable", "0/4 nodes"}}}};
    pod.status = Mirrored(pod, *twin, c.now);
  }

  HomePod pod{.meta = {.name = "web", .controller = {{.kind = "Job"}}}, .containers = {{"app"}}};
  std::optional<Twin> twin;
  std::optional<Twin> departed;
  Circumstances c{.patience = 5min, .now = Time(1000h)};
};

TEST_F(PlanTest, ATwinIsUngatedOnlyOnceItsHomePodSaysThatItMayRun) {
  EXPECT_EQ(Next(), Action::kCreateTwin);
  twin = {.gated = true};
  EXPECT_EQ(Next(), Action::kSend);
  departed = std::exchange(twin, std::nullopt);
  EXPECT_EQ(Next(), Action::kCreateTwin) << "it cannot have run";

  twin = departed;
  pod.status = Mirrored(pod, *twin, c.now);
  c.awaits_its_gang = true;
  EXPECT_EQ(Next(), Action::kNone);
  c.awaits_its_gang = false;
  EXPECT_EQ(Next(), Action::kUngate);
}

TEST_F(PlanTest, AFinishedPodNeverRunsAgainEvenIfItsTwinWentAtOnce) {
  Run();
  departed = std::exchange(twin, std::nullopt);
  departed->status.phase = "Succeeded";
  EXPECT_EQ(Next(), Action::kNone);
  departed.reset();
  EXPECT_EQ(Next(), Action::kNone);
  EXPECT_EQ(pod.status.phase, "Succeeded");
}

TEST_F(PlanTest, ATwinThatThePeerDeletesHasNotSucceededThoughItExitsCleanly) {
  Run();
  twin->meta.deleted = c.now;
  Next();
  const PodStatus leaving = pod.status;
  c.now += 1s;
  Next();
  EXPECT_EQ(pod.status, leaving);
  EXPECT_EQ(pod.status.phase, "Running");
  twin->status.phase = "Succeeded";
  Next();
  EXPECT_EQ(pod.status.phase + " " + pod.status.reason, "Failed TwinLost");
}

TEST_F(PlanTest, AFinishedTwinStaysButItsCopiesGo) {
  Run();
  twin->status.phase = "Succeeded";
  Next();
  EXPECT_EQ(Next(), Action::kDeleteCopies);
}

TEST_F(PlanTest, ALostTwinFailsItsPodAsADisruption) {
  Run();
  twin.reset();
  EXPECT_EQ(Next(), Action::kNone);
  EXPECT_EQ(pod.status.phase + " " + pod.status.reason, "Failed TwinLost");
  EXPECT_TRUE(pod.status.Has("DisruptionTarget"));
  ASSERT_EQ(pod.status.containers.size(), 1);
  EXPECT_TRUE(pod.status.containers[0].terminated);
}

TEST_F(PlanTest, AnOutageOnlyTakesReadinessAwayHoweverLongItLasts) {
  Run();
  const std::optional<Twin> running = std::exchange(twin, std::nullopt);
  c.reachable = false;
  c.now += 100h;
  EXPECT_EQ(Next(), Action::kNone);
  EXPECT_EQ(pod.status.phase, "Running");
  EXPECT_FALSE(pod.status.Has("Ready"));

  c.reachable = true;
  twin = running;
  EXPECT_EQ(Next(), Action::kRefresh);
  EXPECT_TRUE(pod.status.Has("Ready"));
}

TEST_F(PlanTest, ADeletedPodGetsItsTwinsLastStatusAndOnlyThenGoes) {
  Run();
  pod.meta.deleted = c.now + 30s;
  EXPECT_EQ(Next(), Action::kDeleteTwin);
  twin->meta.deleted = pod.meta.deleted;
  twin->status.phase = "Succeeded";
  EXPECT_EQ(Next(), Action::kNone);
  EXPECT_EQ(pod.status.phase, "Succeeded");
  EXPECT_EQ(Next(), Action::kRemovePod);
}

TEST_F(PlanTest, AShortenedGraceReachesTheTwinOnce) {
  Run();
  pod.meta.deleted = twin->meta.deleted = c.now + 1h;
  pod.grace = twin->grace = 1h;
  EXPECT_EQ(Next(), Action::kNone);
  pod.grace = 0s;
  EXPECT_EQ(Next(), Action::kDeleteTwin);
  twin->grace = 1s;
  EXPECT_EQ(Next(), Action::kNone);
}

TEST_F(PlanTest, AShorterGraceAlsoReachesATwinThatThePeerDeletedFirst) {
  Run();
  twin->meta.deleted = c.now + 1h;
  twin->grace = 1h;
  EXPECT_EQ(Next(), Action::kNone);
  pod.meta.deleted = c.now + 1s;
  pod.grace = 1s;
  EXPECT_EQ(Next(), Action::kDeleteTwin);
}

TEST_F(PlanTest, ADeleteThatWasCutShortIsFinishedUnlessAFinalizerKeepsThePod) {
  const auto next_with = [this](std::string_view finalizers) {
    const std::string json = fmt::format(
        R"({{"metadata": {{"deletionTimestamp": "2027-01-04T08:00:00Z", "finalizers": [{}],
                          "deletionGracePeriodSeconds": 0}}, "status": {{"phase": "Failed"}}}})",
        finalizers);
    codec::Document document;
    pod = codec::Decode<HomePod>(document.Parse(json).value());
    return Next();
  };
  EXPECT_EQ(next_with(""), Action::kRemovePod);
  EXPECT_EQ(next_with(R"("example.com/keep")"), Action::kNone);
}

TEST_F(PlanTest, ATwinStuckOnADeadRemoteNodeIsNeverForcedAndItsPodIsNotReady) {
  Run();
  pod.meta.deleted = twin->meta.deleted = c.now;
  twin->status.conditions = {{"Ready", "False"}};
  c.now += 100h;
  EXPECT_EQ(Next(), Action::kNone);
  EXPECT_EQ(pod.status.phase, "Running");
  EXPECT_FALSE(pod.status.Has("Ready"));
}

TEST_F(PlanTest, APodWhoseEvictedTwinNeverEndsIsDeletedButNotFailedUntilThatEnds) {
  Run();
  twin->meta.deleted = c.now;
  c.now += 29s;
  EXPECT_EQ(Next(), Action::kNone);
  c.now += 1s;
  EXPECT_EQ(Next(), Action::kDeletePod);
  EXPECT_TRUE(pod.status.Has("DisruptionTarget"));
  pod.meta.deleted = c.now + 30s;
  EXPECT_EQ(Next(), Action::kNone);
  EXPECT_EQ(pod.status.phase, "Running");
  twin->status.phase = "Succeeded";
  Next();
  EXPECT_EQ(pod.status.phase + " " + pod.status.reason, "Failed TwinLost");
}

TEST_F(PlanTest, APodThatWasNeverSentCanGoWithoutItsPeer) {
  c.reachable = false;
  pod.meta.deleted = c.now;
  Next();
  EXPECT_EQ(Next(), Action::kRemovePod);
}

TEST_F(PlanTest, AnUnschedulableTwinIsRecalledInTimeAndOnlyThenIsItsPodFailed) {
  c.now -= 1h;
  twin = {.gated = true};
  pod.status = Mirrored(pod, *twin, c.now);
  c.now += 1h;
  LeaveUnschedulable();
  EXPECT_THAT(pod.status.message, HasSubstr("0/4 nodes"));
  c.now += 5min - 1s;
  EXPECT_EQ(Next(), Action::kRefresh);
  c.now += 1s;
  EXPECT_EQ(Next(), Action::kRecallTwin);
  EXPECT_EQ(pod.status.phase, "Pending");
  twin.reset();
  Next();
  EXPECT_EQ(pod.status.phase + " " + pod.status.reason, "Failed TwinUnschedulable");
}

TEST_F(PlanTest, APodWithoutAControllerWaitsForEver) {
  pod.meta.controller.reset();
  LeaveUnschedulable();
  c.now += 100h;
  EXPECT_EQ(Next(), Action::kRefresh);
}

TEST_F(PlanTest, ADaemonSetsPodIsNeitherSentNorFailed) {
  pod.meta.controller->kind = "DaemonSet";
  pod.stays_home = "it is a DaemonSet's";
  Next();
  c.now += 100h;
  EXPECT_EQ(Next(), Action::kNone);
  EXPECT_EQ(pod.status.phase + " " + pod.status.reason, "Pending NotOffloadable");
}

TEST_F(PlanTest, NothingMoreLeavesANamespaceThatOptsOut) {
  c.namespace_offloads = false;
  twin = {.gated = true};
  EXPECT_EQ(Next(), Action::kNone);
  Run();
  EXPECT_EQ(Next(), Action::kNone);
}

TEST_F(PlanTest, AContainersLimitMustBeWithinTheOffers) {
  c.limits.container.max = api::ParseResourceList("cpu=2").value();
  pod.containers[0].limits = {{"cpu", 3000}};
  EXPECT_EQ(Next(), Action::kNone);
  EXPECT_THAT(pod.status.message, HasSubstr("allows its container app at most 2 of cpu"));
}

TEST_F(PlanTest, ReadinessWaitsForTheHomePodsGatesAndThenSettles) {
  pod.readiness_gates = {"example.com/warm"};
  Run();
  EXPECT_FALSE(pod.status.Has("Ready"));
  pod.status.conditions.push_back({"example.com/warm", "True"});
  Next();
  EXPECT_TRUE(pod.status.Has("Ready"));

  const PodStatus settled = pod.status;
  c.now += 1h;
  Next();
  EXPECT_EQ(pod.status, settled);
}

}  // namespace
}  // namespace berth::virtual_kubelet
