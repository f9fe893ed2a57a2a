// A Reservation's own life: placement, edits, moves and expiry.

#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using Phase = api::Reservation::Phase;

class Holding : public ::testing::Test, public Rig {
 protected:
  Holding() { Set(MakeNode("a", "cpu: 8")); }

  const api::Reservation::Status& Status() const { return StatusOf("launch"); }
  const api::Condition& Ready() const { return Status().conditions.at(0); }
  void Launch(std::string_view resources, std::string_view spec = "") {
    Set(MakeReservation("launch", resources, spec));
  }
};

TEST_F(Holding, ItHoldsWhatFitsSaysWhatDoesNotAndTakesMoreWhenItCan) {
  Launch("cpu: 3", "count: 3");
  EXPECT_EQ(Status().phase, Phase::kPending);
  EXPECT_EQ(Status().held, 2);
  EXPECT_THAT(Ready().message, HasSubstr("1 of 3 slots fit nowhere: 0/1 nodes are available: 1 "
                                         "Insufficient cpu"));
  Set(MakeNode("b", "cpu: 3"));
  EXPECT_EQ(Status().phase, Phase::kHeld);
  EXPECT_TRUE(Ready().IsTrue());
}

TEST_F(Holding, PlacementIsAPodsPlacement) {
  Set(MakeNode(
      "gpu", "cpu: 8",
      "metadata: {labels: {disk: ssd}}, spec: {taints: [{key: gpu, effect: NoSchedule}]}"));
  Launch("cpu: 1", "placement: {nodeSelector: {disk: ssd}, tolerations: [{operator: Exists}]}");
  EXPECT_EQ(Status().slots.at(0).node, "gpu");
}

TEST_F(Holding, FreedRoomGoesToAWaitingSlotBeforeAWaitingPod) {
  Set(MakePod("running", "cpu: 8"));
  Set(MakePod("rival", "cpu: 8"));
  Launch("cpu: 8");
  Delete("running");
  EXPECT_EQ(Status().phase, Phase::kHeld);
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(Holding, ExpiryIsOnTimeAndFreesOnlyTheIdlePart) {
  Launch("cpu: 8", "reuse: Pool, ttl: 30s");
  Set(MakeOwner("web", "cpu: 3"));
  Set(MakePod("rival", "cpu: 5"));
  Advance(30s - 1us);
  EXPECT_EQ(NodeOf("rival"), "");
  Advance(1us);
  EXPECT_EQ(Status().phase, Phase::kExpired);
  EXPECT_EQ(NodeOf("rival"), "a");
  EXPECT_EQ(Used("a"), 8000);
}

TEST_F(Holding, OneThatNeverFittedExpiresToo) {
  Launch("cpu: 99");
  Advance(24h);
  EXPECT_EQ(Status().phase, Phase::kExpired);
}

TEST_F(Holding, AZeroTtlNeverExpiresAndExpiresAtOutlastsTheDefault) {
  Launch("cpu: 1", "ttl: 0s");
  Set(MakeReservation("week", "cpu: 1", "expiresAt: '1970-01-08T00:00:00Z'"));
  Advance(6 * 24h);
  EXPECT_EQ(StatusOf("week").phase, Phase::kHeld);
  Advance(1000h);
  EXPECT_EQ(StatusOf("week").phase, Phase::kExpired);
  EXPECT_EQ(Status().phase, Phase::kHeld);
}

TEST_F(Holding, TheExpiryCanBeEditedAndAnEditThatLeavesItPastOpensNothing) {
  Launch("cpu: 1", "ttl: 10s");
  Launch("cpu: 1", "ttl: 20s");
  Advance(15s);
  EXPECT_EQ(Status().phase, Phase::kHeld);
  Advance(5s);
  Launch("cpu: 1", "ttl: 20s, count: 2");
  Restart();
  EXPECT_EQ(Status().observed_generation, 3);
  EXPECT_EQ(Status().phase, Phase::kExpired);
  EXPECT_EQ(Used("a"), 0);
}

TEST_F(Holding, AGrowthThatDoesNotFitKeepsWhatIsHeldAcrossARestart) {
  Launch("cpu: 2");
  Launch("cpu: 4");
  EXPECT_EQ(Used("a"), 4000);
  Launch("cpu: 16");
  Restart();
  EXPECT_EQ(Used("a"), 4000);
  EXPECT_EQ(Ready().reason, "GrowthDoesNotFit");

  Set(MakeNode("big", "cpu: 16"));
  EXPECT_EQ(Used("a"), 0);
  EXPECT_EQ(Used("big"), 16000);
}

TEST_F(Holding, ScalingDownGivesUpIdleSlotsFirst) {
  Launch("cpu: 2", "count: 3, reuse: Pool");
  Set(MakeOwner("web", "cpu: 2"));
  Launch("cpu: 2", "count: 1, reuse: Pool");
  EXPECT_EQ(Used("a"), 2000);
  EXPECT_EQ(Status().usage.at(0).pods, 1);
}

TEST_F(Holding, AnIdleSlotMovesWhenItsNodeIsCordonedOrGoes) {
  Launch("cpu: 2");
  Set(MakeNode("b", "cpu: 8"));
  Set(MakeNode("a", "cpu: 8", "spec: {unschedulable: true}"));
  EXPECT_EQ(Status().slots.at(0).node, "b");
  Set(MakeNode("a", "cpu: 8"));
  Delete("b");
  EXPECT_EQ(Status().slots.at(0).node, "a");
}

TEST_F(Holding, APoolSlotInUseStaysOnACordonedNode) {
  Launch("cpu: 4", "reuse: Pool");
  Set(MakeOwner("web", "cpu: 1"));
  Set(MakeNode("b", "cpu: 8"));
  Set(MakeNode("a", "cpu: 8", "spec: {unschedulable: true}"));
  EXPECT_EQ(Status().slots.at(0).node, "a");
  Delete("web");
  EXPECT_EQ(Status().slots.at(0).node, "b") << "once it is idle, it moves";
}

TEST_F(Holding, APinnedSlotWaitsForACordonAndFailsWithItsNode) {
  Set(MakeNode("b", "cpu: 8"));
  Launch("cpu: 2", "placement: {nodeName: a}");
  Set(MakeNode("a", "cpu: 8", "spec: {unschedulable: true}"));
  EXPECT_EQ(Status().phase, Phase::kPending);
  Set(MakeNode("a", "cpu: 8"));
  EXPECT_EQ(Status().phase, Phase::kHeld);
  Set(MakeNode("a", "cpu: 8", "spec: {unschedulable: true}"));
  Restart();
  Delete("a");
  EXPECT_EQ(Status().phase, Phase::kFailed);
}

TEST_F(Holding, OnePinnedToANodeThatHasYetToComeWaitsForIt) {
  Launch("cpu: 2", "placement: {nodeName: later}");
  EXPECT_THAT(Ready().message, HasSubstr("there is no node later"));
  Set(MakeNode("later", "cpu: 2"));
  EXPECT_EQ(Status().phase, Phase::kHeld);
}

TEST_F(Holding, ASlotIsNoLongerCalledHeldOnceAnotherSchedulerTakesItsRoom) {
  Launch("cpu: 6");
  Set(MakePod("intruder", "cpu: 4", "spec: {schedulerName: other, nodeName: a}"));
  EXPECT_EQ(Status().held, 0);
  EXPECT_EQ(Status().slots.at(0).size["cpu"], 4000) << "it keeps the rest";
  Delete("intruder");
  EXPECT_EQ(Status().held, 1);
}

TEST_F(Holding, DeletingOneThatWasNeverStoredFreesItsRoom) {
  hold_writes = true;
  Launch("cpu: 8");
  Set(MakePod("rival", "cpu: 8"));
  Delete("launch");
  EXPECT_EQ(NodeOf("rival"), "a");
  EXPECT_FALSE(engine->cluster().ledger.HasRooms());
}

TEST_F(Holding, ABadSpecIsNamedAndStopsNoOther) {
  Launch("cpu: 1", "owners: []");
  Set(MakeReservation("good", "cpu: 1"));
  EXPECT_THAT(Ready().message, HasSubstr("spec.owners: Required value"));
  EXPECT_EQ(Used("a"), 1000);
}

TEST_F(Holding, APoolSlotThatGathersBesideItsOwnPodsTakesAllThatIsFree) {
  Launch("cpu: 4", "reuse: Pool, leadTime: 1h");
  Set(MakeOwner("web", "cpu: 2"));
  Set(MakePod("intruder", "cpu: 5", "spec: {schedulerName: other, nodeName: a}"));
  EXPECT_EQ(Used("a"), 8000);
  Set(MakeNode("a", "cpu: 9"));
  EXPECT_EQ(Status().phase, Phase::kHeld);
}

TEST_F(Holding, ASlotThatALateBindingSpendsWhileItGathersLeavesNoRoomBehind) {
  Set(MakePod("running", "cpu: 6"));
  Launch("cpu: 4", "leadTime: 1h");
  Set(MakeOwner(
      "web", "cpu: 1",
      "metadata: {annotations: {berth.dev/claimed: launch/launch/0}}, spec: {nodeName: a}"));
  Delete("running");
  EXPECT_EQ(Used("a"), 1000);
}

TEST_F(Holding, APoolThatComesBackToItsPodsUsesTheRoomThatThisSaves) {
  Launch("cpu: 4", "reuse: Pool, count: 2");
  Set(MakeOwner("one", "cpu: 4"));
  Set(MakeOwner("two", "cpu: 4"));
  Delete(api::Claim::Of(pods.at("one").meta.annotations)->slot == 0 ? "two" : "one");
  Delete("a");
  Set(MakeNode("a", "cpu: 8"));
  EXPECT_EQ(Status().held, 2);
}

TEST_F(Holding, AWriteThatOnlyShutsOutAnEarlierOneKeepsEveryCondition) {
  Launch("cpu: 1");
  reservations.at("launch").status.conditions.push_back({.type = "Billed", .status = "True"});
  Launch("cpu: 1");
  const api::Conditions conditions = Status().conditions;
  ASSERT_EQ(conditions.size(), 2);

  // A claim is sent and then taken back, while its write may yet land.
  hold_writes = true;
  Set(MakeOwner("web", "cpu: 1"));
  const api::ObjectMeta& meta = reservations.at("launch").meta;
  ASSERT_TRUE(engine->Get<Reservations>().StartStatusWrite(meta, now));
  Delete("web");
  const api::Reservation::Status fence =
      engine->Get<Reservations>().StartStatusWrite(meta, now).value();
  EXPECT_NE(fence, Status());
  EXPECT_EQ(fence.conditions, conditions);
}

}  // namespace
}  // namespace berth::scheduler::testing
