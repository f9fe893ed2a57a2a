// What slots do for owners that differ from them, and when their nodes or their specs change.

#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Enduring : public ::testing::Test, public Rig {
 protected:
  Enduring() : Rig(/*shields=*/true) { SetNode("a"); }

  void SetNode(std::string_view name, std::string_view yaml = "") {
    Set(MakeNode(name, "cpu: 4", yaml));
  }
  void Launch(std::string_view resources, std::string_view spec = "") {
    Set(MakeReservation("launch", resources, spec));
  }
  const api::Reservation::Status& Status() const { return StatusOf("launch"); }
  std::string Said(std::string_view type = "Ready") const {
    const api::Condition* it = api::FindCondition(Status().conditions, type);
    return it != nullptr ? fmt::format("{} {}: {}", it->status, it->reason, it->message) : "";
  }
  // Such as "a cpu=1".
  std::vector<std::string> Slots() const {
    std::vector<std::string> lines;
    for (const auto& it : Status().slots) lines.push_back(it.node + " " + it.size.ToString());
    return lines;
  }

  void AddDaemon(const std::string& name, std::string_view requests,
                 std::string_view scheduler = "default-scheduler") {
    api::Pod pod = MakePod(
        name, requests,
        fmt::format(
            "spec: {{schedulerName: {}, affinity: {{nodeAffinity: "
            "{{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: "
            "[{{matchFields: [{{key: metadata.name, operator: In, values: [a]}}]}}]}}}}}}}}",
            scheduler));
    pod.meta.controller = {"DaemonSet", name, name};
    if (scheduler != "berth") pod.not_scheduled = std::make_shared<api::Condition>();
    Set(pod);
    Advance(2s);
    if (!NodeOf(name).empty()) pods.at(name).started = now;
    Set(pods.at(name));
  }
  bool IsAdmitted(const std::string& pod) {
    return engine->Get<Reservations>()
               .Judge(api::BindingReview{"shop", pod, pod, "a", true}, now)
               .kind == api::Ruling::Kind::kAdmit;
  }
  void Run(const std::string& name, std::string_view node, std::string_view cpu,
           std::string_view controller, std::optional<Time> deadline = {}) {
    api::Pod pod =
        MakePod(name, fmt::format("cpu: {}", cpu), fmt::format("spec: {{nodeName: {}}}", node));
    pod.meta.controller = {std::string(controller), name, name};
    pod.started = now;
    pod.deadline = deadline;
    Set(pod);
  }
};

class Outgrowing : public Enduring, public ::testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Reuse, Outgrowing, ::testing::Values("Once", "Pool"));

TEST_P(Outgrowing, OwnersTopUpFromTheOtherSlotsWhichThenLookForRoom) {
  SetNode("b");
  Launch("cpu: 1", fmt::format("count: 8, reuse: {}", GetParam()));
  Set(MakePod("rival", "cpu: 100m"));
  for (int i = 0; i < 8; ++i) Set(MakeOwner(fmt::format("web-{}", i), "cpu: 1100m"));
  Restart();
  EXPECT_EQ(Status().claimed, 6);
  EXPECT_THAT(Said(),
              HasSubstr("2 of 8 slots have only part of their room, the first lacking cpu=300m"));
  EXPECT_EQ(NodeOf("rival"), "");
  SetNode("c");
  EXPECT_EQ(Status().claimed, 8);
}

TEST_P(Outgrowing, NoOtherReservationPaysForIt) {
  Launch("cpu: 1", fmt::format("count: 2, reuse: {}", GetParam()));
  Advance(1s);
  Set(MakeReservation("newer", "cpu: 2", "owners: [{pod: none}]"));
  hold_writes = true;
  Set(MakeOwner("web", "cpu: 1500m"));
  EXPECT_EQ(NodeOf("web"), "") << "until the loan is stored";
  hold_writes = false;
  Settle();
  EXPECT_THAT(Slots(), ElementsAre("a cpu=1", "a cpu=500m"));
  EXPECT_EQ(NodeOf("web"), "a");
  EXPECT_EQ(StatusOf("newer").held, 1);
}

TEST_P(Outgrowing, ALauncherGoesElsewhereAndTheWorkerGetsTheDevices) {
  Set(MakeNode("gpu", "cpu: 8, example.com/gpu: 8"));
  Launch("cpu: 8, example.com/gpu: 8", fmt::format("reuse: {}", GetParam()));
  Set(MakeOwner("launcher", "cpu: 1"));
  Set(MakeOwner("worker", "cpu: 8, example.com/gpu: 8"));
  Advance(1s);
  EXPECT_EQ(NodeOf("launcher"), "a");
  EXPECT_EQ(ClaimOf("worker"), "launch");
  EXPECT_EQ(Said("OwnerDoesNotFit"), "");
}

TEST_P(Outgrowing, ALauncherWithNoOtherRoomSharesTheSlotAndDoesNotEndIt) {
  Delete("a");
  Set(MakeNode("gpu", "cpu: 8, example.com/gpu: 8"));
  Launch("cpu: 8, example.com/gpu: 8", fmt::format("reuse: {}", GetParam()));
  Set(MakePod("rival", "example.com/gpu: 8"));
  Set(MakeOwner("launcher", "cpu: 1"));
  EXPECT_EQ(NodeOf("launcher"), "gpu");
  Restart();
  Set(MakeOwner("worker", "cpu: 7, example.com/gpu: 8"));
  EXPECT_EQ(ClaimOf("worker"), "launch");
}

TEST_F(Enduring, APoolsSlotTakesBackWhatItLentWhenTheOwnerEnds) {
  Launch("cpu: 2", "count: 2, reuse: Pool");
  Set(MakeOwner("web", "cpu: 3"));
  Set(MakePod("rival", "cpu: 1"));
  Delete("web");
  EXPECT_THAT(Slots(), ElementsAre("a cpu=2", "a cpu=2"));
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(Enduring, ASlotOutlastsACordonATaintAndALabelThatPass) {
  Launch("cpu: 2", "count: 2, placement: {nodeSelector: {kubernetes.io/hostname: a}}");
  Set(MakePod("rival", "cpu: 2", "spec: {priority: 5, tolerations: [{operator: Exists}]}"));
  for (const char* change :
       {"spec: {unschedulable: true}", "spec: {taints: [{key: repair, effect: NoSchedule}]}",
        "metadata: {labels: {kubernetes.io/hostname: x}}"}) {
    SetNode("a", change);
    Restart();
    Advance(2s);
    EXPECT_THAT(Said(), StartsWith("False Unschedulable: 2 of 2 slots keep their room")) << change;
    EXPECT_EQ(Status().held, 0);
    SetNode("a");
    EXPECT_THAT(Said(), StartsWith("True")) << change;
  }
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(Enduring, ItKeepsACordonedNodeForGoodButGivesUpOneThatIsMeantForOthers) {
  Launch("cpu: 4", "ttl: 0s");
  SetNode("a", "spec: {unschedulable: true}");
  Advance(100h);
  EXPECT_THAT(ShieldPods(), ElementsAre("marker a cpu=4", "pending - cpu=4"));
  SetNode("a");
  SetNode("a", "spec: {taints: [{key: team, effect: NoSchedule}]}");
  Set(MakePod("theirs", "cpu: 4", "spec: {tolerations: [{key: team, operator: Exists}]}"));
  Advance(9min);
  Restart();
  EXPECT_EQ(NodeOf("theirs"), "");
  Advance(1min);
  EXPECT_EQ(NodeOf("theirs"), "a");
}

TEST_F(Enduring, PackedSlotsLeaveACordonedZoneOnlyAllTogether) {
  SetNode("a", "metadata: {labels: {zone: east}}");
  Launch("cpu: 2", "count: 2, placement: {packBy: zone}");
  Set(MakeNode("b", "cpu: 2", "metadata: {labels: {zone: west}}"));
  SetNode("a", "metadata: {labels: {zone: east}}, spec: {unschedulable: true}");
  EXPECT_THAT(Slots(), ElementsAre("a cpu=2", "a cpu=2"));
  SetNode("b", "metadata: {labels: {zone: west}}");
  EXPECT_THAT(Slots(), ElementsAre("b cpu=2", "b cpu=2"));
}

TEST_F(Enduring, DevicesThatGoForAMomentAreHeldAgainWhenTheyAreBack) {
  Set(MakeNode("a", "example.com/gpu: 8"));
  Launch("example.com/gpu: 8");
  Set(MakePod("rival", "example.com/gpu: 1"));
  for (const char* left : {"example.com/gpu: 7", "example.com/gpu: 0"}) {
    Set(MakeNode("a", left));
    Restart();
    EXPECT_THAT(Said(), StartsWith("False Gathering"));
    Set(MakeNode("a", "example.com/gpu: 8"));
    EXPECT_THAT(Slots(), ElementsAre("a example.com/gpu=8"));
  }
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(Enduring, OneSlotGivesADaemonWhatItNeedsAndNoOtherPodGetsThat) {
  Launch("cpu: 2", "count: 2");
  Set(MakePod("ours", "cpu: 50m", "spec: {priority: 9}"));
  Set(MakePod("stock", "cpu: 50m", "spec: {priority: 9, schedulerName: default-scheduler}"));
  AddDaemon("logs", "cpu: 100m");
  EXPECT_THAT(ShieldPods(), ElementsAre("pending - cpu=2", "shield a cpu=1900m", "shield a cpu=2"));
  EXPECT_FALSE(IsAdmitted("stock"));
  Restart();
  EXPECT_EQ(NodeOf("ours"), "");

  pods.at("logs").node_name = "a";
  Set(pods.at("logs"));
  EXPECT_THAT(Slots(), ElementsAre("a cpu=2", "a cpu=1900m"));
  Delete("ours");
  Delete("stock");
  Delete("logs");
  EXPECT_THAT(Said(), StartsWith("True"));
}

TEST_F(Enduring, ADaemonThatBerthSchedulesGetsItsRoomToo) {
  Launch("cpu: 4");
  AddDaemon("logs", "cpu: 100m", "berth");
  EXPECT_EQ(NodeOf("logs"), "a");
  EXPECT_THAT(Slots(), ElementsAre("a cpu=3900m"));
}

TEST_F(Enduring, ASlotThatGathersLetsADaemonIn) {
  Run("web", "a", "1", "ReplicaSet");
  Launch("cpu: 4", "leadTime: 1h");
  AddDaemon("logs", "cpu: 100m", "berth");
  EXPECT_EQ(NodeOf("logs"), "a");
}

TEST_F(Enduring, DaemonSetsAreNoWayToTakeAHold) {
  Set(MakeNode("a", "cpu: 4, example.com/gpu: 8"));
  Launch("cpu: 4, example.com/gpu: 8");
  AddDaemon("device", "example.com/gpu: 1", "berth");
  for (const char* name : {"one", "two", "three"}) AddDaemon(name, "cpu: 500m", "berth");
  EXPECT_THAT(Slots(), ElementsAre("a cpu=3, example.com/gpu=8"));
}

TEST_F(Enduring, AReservationOfHigherPriorityGivesADaemonNothing) {
  Set(MakeObject<api::PriorityClass>("high", "value: 100"));
  Launch("cpu: 4", "priorityClassName: high");
  AddDaemon("logs", "cpu: 100m", "berth");
  EXPECT_THAT(Said(), StartsWith("True"));
}

TEST_F(Enduring, TheGuardKeepsWhatAnUndersizedSlotLacks) {
  Launch("cpu: 4");
  Run("intruder", "a", "1", "Job");
  Set(MakePod("stock", "cpu: 1", "spec: {schedulerName: default-scheduler}"));
  engine->Remove(pods.at("intruder"));  // As a standby learns of it: nothing is decided.
  EXPECT_FALSE(IsAdmitted("stock"));
}

TEST_F(Enduring, AnUndersizedSlotGetsItsRoomBackBeforeAnOlderReservationCanTakeIt) {
  Run("batch", "a", "2", "Job");
  Set(MakeReservation("older", "cpu: 2", "count: 0, owners: [{pod: none}]"));
  Advance(1s);
  Launch("cpu: 2");
  Set(MakeReservation("older", "cpu: 2", "count: 1, owners: [{pod: none}]"));
  Run("intruder", "a", "1", "Job");
  Delete("batch");
  EXPECT_THAT(Slots(), ElementsAre("a cpu=2"));
}

TEST_F(Enduring, ABindingThatLandsAfterTheEndStillSpendsItsSlot) {
  Launch("cpu: 1", "count: 2, ttl: 1m");
  hold_binds = true;
  Set(MakeOwner("web", "cpu: 1"));
  Advance(1min);
  EXPECT_EQ(Status().phase, api::Reservation::Phase::kExpired);
  FinishBind();
  Delete("web");
  Restart();
  Launch("cpu: 1", "count: 2, ttl: 1h");
  EXPECT_EQ(Said(), "True Held: 1 of 2 slots held, the rest claimed");
}

TEST_F(Enduring, ASlotGathersWherePodsAreKnownToEnd) {
  for (const char* node : {"b", "c"}) SetNode(node);
  Run("web", "a", "1", "ReplicaSet");
  Run("batch", "b", "1", "Job");
  for (const char* name : {"one", "two"}) Run(name, "c", "2", "Job", now + 10min);
  Launch("cpu: 4", "leadTime: 1h");
  EXPECT_THAT(Slots(), ElementsAre("c cpu=4"));
  Launch("cpu: 4", "leadTime: 1h, count: 2");
  EXPECT_THAT(Slots(), ElementsAre("c cpu=4", "b cpu=4"));
}

TEST_F(Enduring, ASlotThatMakesNoProgressMovesAndOneThatDoesStays) {
  SetNode("b");
  for (const char* name : {"a1", "a2"}) Run(name, "a", "1", "Job");
  for (const char* name : {"b1", "b2", "b3"}) Run(name, "b", "1", "Job");
  Launch("cpu: 4", "leadTime: 1h");
  for (const char* name : {"a1", "b1"}) Delete(name);
  Advance(1min);
  EXPECT_THAT(Slots(), ElementsAre("a cpu=4"));
  Delete("b2");
  Run("b4", "b", "100m", "Job");
  Delete("b3");
  Advance(1min);
  EXPECT_THAT(Slots(), ElementsAre("b cpu=4"));
}

TEST_F(Enduring, RaisingTheCountOfAClaimedOneHoldsOnlyTheDifference) {
  Launch("cpu: 1", "count: 2");
  for (const char* name : {"one", "two"}) Set(MakeOwner(name, "cpu: 1"));
  Delete("one");
  Restart();
  ASSERT_EQ(Status().phase, api::Reservation::Phase::kClaimed);
  Launch("cpu: 1", "count: 3");
  EXPECT_EQ(Said(), "True Held: 1 of 3 slots held, the rest claimed");
}

TEST_F(Enduring, RaisingTheEndOrLiftingAPolicyHoldsAgainAroundThePodsThatRun) {
  Set(MakeObject<api::Namespace>("shop", ""));
  Launch("cpu: 2", "count: 2, reuse: Pool, ttl: 1m");
  for (const char* name : {"one", "two"}) Set(MakeOwner(name, "cpu: 2"));
  Advance(2min);
  Restart();
  Launch("cpu: 2", "count: 2, reuse: Pool, ttl: 1h");
  EXPECT_THAT(Said(), StartsWith("True"));

  const auto policy = MakeObject<api::ReservationPolicy>("wrong", "spec: {maxLifetime: 1s}");
  Set(policy);
  Restart();
  EXPECT_THAT(Said(), HasSubstr("maxLifetime"));
  Remove(policy);
  EXPECT_THAT(Said(), StartsWith("True"));
  EXPECT_EQ(Status().claimed, 2);
}

TEST_F(Enduring, AClockThatIsBehindOpensNothing) {
  Launch("cpu: 1", "ttl: 1m");
  Advance(1min);
  now -= 10s;
  Restart();
  EXPECT_EQ(Status().phase, api::Reservation::Phase::kExpired);
}

TEST_F(Enduring, OneThatFailedWithItsNodeHoldsAgainAtAnEditOnceTheNodeIsBack) {
  Launch("cpu: 1", "placement: {nodeName: a}");
  Delete("a");
  SetNode("a");
  EXPECT_EQ(Status().phase, api::Reservation::Phase::kFailed);
  Launch("cpu: 1", "placement: {nodeName: a}, ttl: 48h");
  EXPECT_THAT(Said(), StartsWith("True"));
}

TEST_F(Enduring, OneThatIsPutOffJustAsItBeginsHoldsNothing) {
  Launch("cpu: 1", "startAt: '1970-01-01T00:01:00Z'");
  Advance(1min);
  Launch("cpu: 1", "startAt: '1970-01-02T00:00:00Z'");
  EXPECT_EQ(Used("a"), 0);
}

TEST_F(Enduring, MistakesShowBeforeTheStart) {
  Set(MakeNode("a", "cpu: 4, nvidia.com/gpu: 8"));
  constexpr std::string_view kTomorrow =
      "startAt: '1970-01-02T00:00:00Z', owners: [{controller: {kind: Job, name: train}}]";
  Launch("nvidia.com/gpus: 8", kTomorrow);
  Advance(1s);
  EXPECT_THAT(Said("OwnerNotFound"), HasSubstr("there is no Job train"));
  EXPECT_THAT(Said("NoNodeFits"),
              HasSubstr(R"(no node has any nvidia.com/gpus: did you mean "nvidia.com/gpu")"));
  Launch("nvidia.com/gpu: 9", kTomorrow);
  Advance(1s);
  EXPECT_THAT(Said("NoNodeFits"), HasSubstr("Insufficient nvidia.com/gpu"));
  Set(MakeNode("b", "nvidia.com/gpu: 16"));
  Set(MakeObject<api::Job>("train", ""));
  Advance(1s);
  EXPECT_EQ(Said("OwnerNotFound") + Said("NoNodeFits"), "");
}

}  // namespace
}  // namespace berth::scheduler::testing
