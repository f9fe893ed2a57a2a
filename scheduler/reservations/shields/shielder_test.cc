// Shields, markers and the handover between them.

#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Shielding : public ::testing::Test, public Rig {
 protected:
  Shielding() : Rig(/*shields=*/true) { Set(MakeNode("a", "cpu: 8")); }

  void Launch(std::string_view resources, std::string_view spec = "") {
    Set(MakeReservation("launch", resources, spec));
  }
  const api::Condition& Condition(std::string_view type) const {
    return *api::FindCondition(StatusOf("launch").conditions, type);
  }
  api::ShieldPod TheShieldPod() const { return shield_pods.begin()->second; }
};

TEST_F(Shielding, ASlotIsReadyOnceItsShieldStandsAndIsCountedOnce) {
  hold_shield_pods = true;
  Launch("cpu: 4", "bandwidth: {egress: 1M}");
  EXPECT_EQ(Condition("Ready").reason, "Shielding");
  hold_shield_pods = false;
  Settle();
  EXPECT_THAT(ShieldPods(), ElementsAre("shield a cpu=4"));
  EXPECT_TRUE(Condition("Ready").IsTrue());

  Set(MakePod("shield", "cpu: 4",
              "metadata: {namespace: berth-system, labels: {berth.dev/shield: shield}}, spec: "
              "{nodeName: a}"));
  EXPECT_EQ(Used("a"), 4000);
}

TEST_F(Shielding, APodElsewhereCannotHideBehindTheLabel) {
  Set(MakePod("sly", "cpu: 4", "metadata: {labels: {berth.dev/shield: shield}}"));
  EXPECT_EQ(Used("a"), 4000);
}

TEST_F(Shielding, AHandoverMarksThenStopsTheShieldThenBindsThenUnmarks) {
  Launch("cpu: 4");
  hold_shield_pods = slow_shields = true;
  Set(MakeOwner("web", "cpu: 4"));
  ASSERT_EQ(shield_pod_writes.size(), 1) << "the shield stays until the marker stands";
  hold_shield_pods = false;
  Advance(3s);
  EXPECT_THAT(ShieldPods(), ElementsAre("marker a cpu=4", "shield a cpu=4 stopping"));
  EXPECT_EQ(NodeOf("web"), "") << "although the node has room for both";

  StopShields();
  EXPECT_EQ(NodeOf("web"), "a");
  EXPECT_THAT(ShieldPods(), ElementsAre("marker a cpu=4"));
  Advance(1s);
  EXPECT_THAT(ShieldPods(), IsEmpty());
}

TEST_F(Shielding, AnOwnerWaitsForAShieldThatIsAskedForButNotYetSeen) {
  hold_shield_pods = true;
  Launch("cpu: 4");
  Set(MakeOwner("web", "cpu: 4"));
  EXPECT_EQ(NodeOf("web"), "");
  hold_shield_pods = false;
  Settle();
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Shielding, TheRestOfAPoolIsShieldedAgainAndADyingPodsPartIsMarked) {
  Launch("cpu: 8", "reuse: Pool");
  Set(MakeOwner("web", "cpu: 3"));
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("shield a cpu=5"));
  Terminate("web");
  EXPECT_THAT(ShieldPods(), ElementsAre("marker a cpu=3", "shield a cpu=5"));
  Delete("web");
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("shield a cpu=8"));
}

TEST_F(Shielding, AStrangerWaitsUntilAnExpiredSlotsShieldHasStopped) {
  slow_shields = true;
  Launch("cpu: 8", "ttl: 10s");
  Set(MakePod("next", "cpu: 8"));
  Advance(10s);
  EXPECT_EQ(NodeOf("next"), "");
  StopShields();
  EXPECT_EQ(NodeOf("next"), "a");
}

TEST_F(Shielding, AShieldThatNeverStopsSendsTheOwnerBackWithThatReason) {
  slow_shields = true;
  Launch("cpu: 8");
  Set(MakeOwner("web", "cpu: 8"));
  Advance(60s);
  EXPECT_THAT(MessageOf("web"), HasSubstr("a shield on node a has not stopped"));
}

TEST_F(Shielding, SlotsThatFitNowhereArePendingShieldsUntilANodeComes) {
  Launch("cpu: 6", "count: 3");
  EXPECT_THAT(ShieldPods(), ElementsAre("pending - cpu=6", "pending - cpu=6", "shield a cpu=6"));
  Set(MakeNode("b", "cpu: 12"));
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("shield a cpu=6", "shield b cpu=6", "shield b cpu=6"));
}

TEST_F(Shielding, ARefusedPendingShieldIsShown) {
  refuse_shield_pods = "exceeded quota";
  Launch("cpu: 99");
  Advance(1s);
  EXPECT_EQ(Condition("ShieldRefused").message, "exceeded quota");
}

TEST_F(Shielding, BelowMinCountAllSlotsArePending) {
  Launch("cpu: 6", "count: 2, minCount: 2");
  EXPECT_THAT(ShieldPods(), ElementsAre("pending - cpu=6", "pending - cpu=6"));
  Delete("launch");
  EXPECT_THAT(ShieldPods(), IsEmpty());
}

TEST_F(Shielding, RoomOnANodeThatIsStillStartingIsMarkedBeforeItOpens) {
  Launch("cpu: 12");
  Set(MakeNode("b", "cpu: 12",
               "spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}"));
  EXPECT_THAT(ShieldPods(), ElementsAre("marker b cpu=12", "pending - cpu=12"));
  EXPECT_EQ(Condition("Ready").reason, "WaitingForNode");
  Set(MakeNode("b", "cpu: 12"));
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("shield b cpu=12"));
}

TEST_F(Shielding, WhatASlotHasGatheredIsShieldedAndTheRestIsMarked) {
  Set(MakePod("first", "cpu: 3"));
  Set(MakePod("second", "cpu: 3"));
  Launch("cpu: 8", "placement: {nodeName: a}, leadTime: 1h");
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("marker a cpu=6", "shield a cpu=2"));
  Delete("first");
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("marker a cpu=3", "shield a cpu=5"));

  Set(MakePod("urgent", "cpu: 4", "spec: {priority: 10}"));
  Advance(1s);
  EXPECT_EQ(NodeOf("urgent"), "a");
  EXPECT_THAT(ShieldPods(), ElementsAre("marker a cpu=7", "shield a cpu=1"));
}

TEST_F(Shielding, ACordonedNodeKeepsNoShield) {
  Launch("cpu: 4", "reuse: Pool");
  Set(MakeOwner("web", "cpu: 1"));
  Set(MakeNode("a", "cpu: 8", "spec: {unschedulable: true}"));
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("marker a cpu=3"));
}

TEST_F(Shielding, ANewLeaderAdoptsItsShieldsAndSweepsOrphans) {
  Launch("cpu: 4");
  api::ShieldPod orphan = TheShieldPod();
  orphan.meta.name = "orphan";
  orphan.reservation = "shop/gone";
  shield_pods["orphan"] = orphan;
  hold_shield_pods = true;
  Restart();
  ASSERT_EQ(shield_pod_writes.size(), 1);
  EXPECT_EQ(shield_pod_writes[0].As<DeleteShieldPod>()->shield_pod.name, "orphan");
}

TEST_F(Shielding, ARestartAtAnyStepOfAHandoverEndsWithTheOwnerInItsSlot) {
  for (int steps = 0; steps < 8; ++steps) {
    SCOPED_TRACE(steps);
    const std::string name = fmt::format("round-{}", steps);
    Set(MakeReservation(name, "cpu: 8"));
    hold_shield_pods = hold_writes = hold_binds = slow_shields = true;
    Set(MakeOwner("web", "cpu: 8", fmt::format("metadata: {{uid: web-{}}}", steps)));
    const std::vector<std::function<void()>> handover = {
        [&] { hold_writes = false; },    [&] { FinishShieldPodWrite(); },
        [&] { FinishShieldPodWrite(); }, [&] { StopShields(); },
        [&] { hold_writes = true; },     [&] { FinishBind(); },
        [&] { hold_writes = false; }};
    for (int step = 0; step < steps; ++step) {
      handover[step]();
      Settle();
    }

    hold_shield_pods = hold_writes = hold_binds = slow_shields = false;
    Restart();
    StopShields();
    Advance(1s);
    EXPECT_EQ(ClaimOf("web"), name);
    EXPECT_EQ(StatusOf(name).phase, api::Reservation::Phase::kClaimed);
    EXPECT_THAT(ShieldPods(), IsEmpty());
    Delete("web");
  }
}

TEST_F(Shielding, AShieldThatIsDeletedOrFailsIsReplacedBehindAMarker) {
  Launch("cpu: 8");
  api::ShieldPod failed = TheShieldPod();
  failed.finished = true;
  Set(failed);
  EXPECT_THAT(ShieldPods(), ElementsAre("marker a cpu=8", "shield a cpu=8"));
  Advance(2s);
  Advance(1s);
  ASSERT_THAT(ShieldPods(), ElementsAre("shield a cpu=8"));
  EXPECT_FALSE(TheShieldPod().finished);
  Delete(TheShieldPod().meta.name);
  EXPECT_THAT(ShieldPods(), ElementsAre("shield a cpu=8"));
}

TEST_F(Shielding, ARefusalIsShownAndTriedAgainAndLocksNoOwnerOut) {
  refuse_shield_pods = "exceeded quota";
  Launch("cpu: 4", "count: 2");
  EXPECT_EQ(Condition("Ready").reason, "ShieldRefused");
  EXPECT_EQ(Condition("Ready").message, "exceeded quota");
  refuse_shield_pods = "";
  Advance(2s);
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("shield a cpu=4", "shield a cpu=4"));

  refuse_shield_pods = "exceeded quota";
  Set(MakeOwner("web", "cpu: 4"));
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Shielding, WhenAStrangerGetsInItIsDegradedUntilTheSlotHasMoved) {
  Launch("cpu: 6");
  Set(MakePod("intruder", "cpu: 4", "spec: {schedulerName: other, nodeName: a}"));
  EXPECT_THAT(ShieldPods(), ElementsAre("shield a cpu=6")) << "the kubelet may yet refuse it";
  pods.at("intruder").started = now;
  Restart();
  EXPECT_TRUE(Condition("Degraded").IsTrue());
  Set(MakeNode("b", "cpu: 8"));
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("shield b cpu=6"));
  EXPECT_EQ(Condition("Degraded").reason, "Recovered");
  EXPECT_THAT(Condition("Degraded").message, HasSubstr("slot 0 on node a"));
}

TEST_F(Shielding, ASlotMakesWayForASystemPodThatPreemptsItsShield) {
  Launch("cpu: 8");
  Set(MakePod(
      "critical", "cpu: 1",
      "spec: {schedulerName: other, priority: 2000000000}, status: {nominatedNodeName: a}"));
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("pending - cpu=8", "shield a cpu=7"));
}

TEST_F(Shielding, AShieldPodWithNoKubeletThatWasLeftHalfDeletedIsDeletedAgain) {
  Launch("cpu: 100");
  api::ShieldPod pending = TheShieldPod();
  ASSERT_EQ(pending.role, api::ShieldPod::Role::kPending);
  pending.meta.deleted = now;
  Rig successor(/*shields=*/true);
  successor.Set(pending);
  EXPECT_THAT(successor.ShieldPods(), IsEmpty());
}

TEST_F(Shielding, WithShieldsOffThoseThatAreLeftAreRemoved) {
  Launch("cpu: 4");
  Rig plain;
  plain.Set(MakeNode("a", "cpu: 8"));
  plain.Set(reservations.at("launch"));
  plain.Set(TheShieldPod());
  EXPECT_THAT(plain.ShieldPods(), IsEmpty());
}

TEST_F(Shielding, AShieldThatTheWatchNeverShowsIsInTheWayUntilItIsFoundMissing) {
  hold_shield_pods = true;
  Launch("cpu: 8");
  const api::ShieldPod shield = shield_pod_writes.at(0).As<CreateShieldPod>()->shield_pod;
  shield_pods[shield.meta.name] = shield;
  engine->Get<Reservations>().ShieldPodCreated(shield, {}, now);
  Delete("launch");
  Advance(2min);
  Set(MakePod("web", "cpu: 8"));
  EXPECT_EQ(NodeOf("web"), "");
  shield_pods.clear();
  Advance(30s);
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Shielding, AShieldThatGoesWhileItsCreationIsBeingRepeatedIsStillInTheWay) {
  hold_shield_pods = true;
  Launch("cpu: 8");
  const api::ShieldPod shield = shield_pod_writes.at(0).As<CreateShieldPod>()->shield_pod;
  Set(shield);
  Delete("launch");
  Delete(shield.meta.name);
  Set(MakePod("web", "cpu: 8"));
  EXPECT_EQ(NodeOf("web"), "");
  hold_shield_pods = false;
  Settle();
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Shielding, NewsOfAnEarlierShieldOfTheSameNameDoesNotHideTheOneJustMade) {
  hold_shield_pods = true;
  Launch("cpu: 8");
  api::ShieldPod earlier = shield_pod_writes.at(0).As<CreateShieldPod>()->shield_pod;
  shield_pods[earlier.meta.name] = earlier;
  engine->Get<Reservations>().ShieldPodCreated(earlier, "second", now);
  Delete("launch");
  Set(MakePod("web", "cpu: 8"));
  earlier.meta.uid = "first";
  earlier.finished = true;
  engine->Apply(std::make_shared<const api::ShieldPod>(earlier));
  Settle();
  engine->Remove(earlier);
  Settle();
  EXPECT_EQ(NodeOf("web"), "");
}

TEST_F(Shielding, AFailureThatComesAfterTheShieldStandsIsIgnored) {
  Launch("cpu: 4");
  engine->Get<Reservations>().ShieldPodCreated(TheShieldPod(), Fail("timed out"), now);
  Settle();
  EXPECT_THAT(ShieldPods(), ElementsAre("shield a cpu=4"));
  EXPECT_TRUE(Condition("Ready").IsTrue());
}

TEST_F(Shielding, AShieldThatNeverShowedUpIsNotAskedForAgainWithoutRoom) {
  Set(MakeReservation("other", "cpu: 4"));
  hold_shield_pods = true;
  Launch("cpu: 4");
  engine->Get<Reservations>().ShieldPodCreated(
      shield_pod_writes.at(0).As<CreateShieldPod>()->shield_pod, "lost", now);
  Delete("other");
  Set(MakeNode("a", "cpu: 4"));
  shield_pod_writes.clear();
  Advance(30s);
  for (const Decision& write : shield_pod_writes) {
    EXPECT_NE(write.As<CreateShieldPod>()->shield_pod.role, api::ShieldPod::Role::kShield);
  }
}

}  // namespace
}  // namespace berth::scheduler::testing
