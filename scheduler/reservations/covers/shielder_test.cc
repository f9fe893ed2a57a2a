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
  api::Cover TheCover() const { return covers.begin()->second; }
};

TEST_F(Shielding, ASlotIsReadyOnceItsShieldStandsAndIsCountedOnce) {
  hold_covers = true;
  Launch("cpu: 4", "bandwidth: {egress: 1M}");
  EXPECT_EQ(Condition("Ready").reason, "Shielding");
  hold_covers = false;
  Settle();
  EXPECT_THAT(Covers(), ElementsAre("shield a cpu=4"));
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
  hold_covers = slow_shields = true;
  Set(MakeOwner("web", "cpu: 4"));
  ASSERT_EQ(cover_writes.size(), 1) << "the shield stays until the marker stands";
  hold_covers = false;
  Advance(3s);
  EXPECT_THAT(Covers(), ElementsAre("marker a cpu=4", "shield a cpu=4 stopping"));
  EXPECT_EQ(NodeOf("web"), "") << "although the node has room for both";

  StopShields();
  EXPECT_EQ(NodeOf("web"), "a");
  EXPECT_THAT(Covers(), ElementsAre("marker a cpu=4"));
  Advance(1s);
  EXPECT_THAT(Covers(), IsEmpty());
}

TEST_F(Shielding, AnOwnerWaitsForAShieldThatIsAskedForButNotYetSeen) {
  hold_covers = true;
  Launch("cpu: 4");
  Set(MakeOwner("web", "cpu: 4"));
  EXPECT_EQ(NodeOf("web"), "");
  hold_covers = false;
  Settle();
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Shielding, TheRestOfAPoolIsShieldedAgainAndADyingPodsPartIsMarked) {
  Launch("cpu: 8", "reuse: Pool");
  Set(MakeOwner("web", "cpu: 3"));
  Advance(1s);
  EXPECT_THAT(Covers(), ElementsAre("shield a cpu=5"));
  Terminate("web");
  EXPECT_THAT(Covers(), ElementsAre("marker a cpu=3", "shield a cpu=5"));
  Delete("web");
  Advance(1s);
  EXPECT_THAT(Covers(), ElementsAre("shield a cpu=8"));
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
  EXPECT_THAT(Covers(), ElementsAre("pending - cpu=6", "pending - cpu=6", "shield a cpu=6"));
  Set(MakeNode("b", "cpu: 12"));
  EXPECT_THAT(Covers(), ElementsAre("shield a cpu=6", "shield b cpu=6", "shield b cpu=6"));
}

TEST_F(Shielding, ARefusedPendingShieldIsShown) {
  refuse_covers = "exceeded quota";
  Launch("cpu: 99");
  Advance(1s);
  EXPECT_EQ(Condition("ShieldRefused").message, "exceeded quota");
}

TEST_F(Shielding, BelowMinCountAllSlotsArePending) {
  Launch("cpu: 6", "count: 2, minCount: 2");
  EXPECT_THAT(Covers(), ElementsAre("pending - cpu=6", "pending - cpu=6"));
  Delete("launch");
  EXPECT_THAT(Covers(), IsEmpty());
}

TEST_F(Shielding, RoomOnANodeThatIsStillStartingIsMarkedBeforeItOpens) {
  Launch("cpu: 12");
  Set(MakeNode("b", "cpu: 12",
               "spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}"));
  EXPECT_THAT(Covers(), ElementsAre("marker b cpu=12", "pending - cpu=12"));
  EXPECT_EQ(Condition("Ready").reason, "WaitingForNode");
  Set(MakeNode("b", "cpu: 12"));
  Advance(1s);
  EXPECT_THAT(Covers(), ElementsAre("shield b cpu=12"));
}

TEST_F(Shielding, ACordonedNodeKeepsNoShield) {
  Launch("cpu: 4", "reuse: Pool");
  Set(MakeOwner("web", "cpu: 1"));
  Set(MakeNode("a", "cpu: 8", "spec: {unschedulable: true}"));
  Advance(1s);
  EXPECT_THAT(Covers(), ElementsAre("marker a cpu=3"));
}

TEST_F(Shielding, ANewLeaderAdoptsItsShieldsAndSweepsOrphans) {
  Launch("cpu: 4");
  api::Cover orphan = TheCover();
  orphan.meta.name = "orphan";
  orphan.reservation = "shop/gone";
  covers["orphan"] = orphan;
  hold_covers = true;
  Restart();
  ASSERT_EQ(cover_writes.size(), 1);
  EXPECT_EQ(cover_writes[0].As<DropCover>()->cover.name, "orphan");
}

TEST_F(Shielding, ARestartAtAnyStepOfAHandoverEndsWithTheOwnerInItsSlot) {
  for (int steps = 0; steps < 8; ++steps) {
    SCOPED_TRACE(steps);
    const std::string name = fmt::format("round-{}", steps);
    Set(MakeReservation(name, "cpu: 8"));
    hold_covers = hold_writes = hold_binds = slow_shields = true;
    Set(MakeOwner("web", "cpu: 8", fmt::format("metadata: {{uid: web-{}}}", steps)));
    const std::vector<std::function<void()>> handover = {
        [&] { hold_writes = false; }, [&] { FinishCoverWrite(); }, [&] { FinishCoverWrite(); },
        [&] { StopShields(); },       [&] { hold_writes = true; }, [&] { FinishBind(); },
        [&] { hold_writes = false; }};
    for (int step = 0; step < steps; ++step) {
      handover[step]();
      Settle();
    }

    hold_covers = hold_writes = hold_binds = slow_shields = false;
    Restart();
    StopShields();
    Advance(1s);
    EXPECT_EQ(ClaimOf("web"), name);
    EXPECT_EQ(StatusOf(name).phase, api::Reservation::Phase::kClaimed);
    EXPECT_THAT(Covers(), IsEmpty());
    Delete("web");
  }
}

TEST_F(Shielding, AShieldThatIsDeletedOrFailsIsReplacedBehindAMarker) {
  Launch("cpu: 8");
  api::Cover failed = TheCover();
  failed.finished = true;
  Set(failed);
  EXPECT_THAT(Covers(), ElementsAre("marker a cpu=8", "shield a cpu=8"));
  Advance(2s);
  Advance(1s);
  ASSERT_THAT(Covers(), ElementsAre("shield a cpu=8"));
  EXPECT_FALSE(TheCover().finished);
  Delete(TheCover().meta.name);
  EXPECT_THAT(Covers(), ElementsAre("shield a cpu=8"));
}

TEST_F(Shielding, ARefusalIsShownAndTriedAgainAndLocksNoOwnerOut) {
  refuse_covers = "exceeded quota";
  Launch("cpu: 4", "count: 2");
  EXPECT_EQ(Condition("Ready").reason, "ShieldRefused");
  EXPECT_EQ(Condition("Ready").message, "exceeded quota");
  refuse_covers = "";
  Advance(2s);
  Advance(1s);
  EXPECT_THAT(Covers(), ElementsAre("shield a cpu=4", "shield a cpu=4"));

  refuse_covers = "exceeded quota";
  Set(MakeOwner("web", "cpu: 4"));
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Shielding, WhenAStrangerGetsInItIsDegradedUntilTheSlotHasMoved) {
  Launch("cpu: 6");
  Set(MakePod("intruder", "cpu: 4", "spec: {schedulerName: other, nodeName: a}"));
  EXPECT_THAT(Covers(), ElementsAre("shield a cpu=6")) << "the kubelet may yet refuse it";
  pods.at("intruder").started = now;
  Restart();
  EXPECT_TRUE(Condition("Degraded").IsTrue());
  Set(MakeNode("b", "cpu: 8"));
  EXPECT_THAT(Covers(), ElementsAre("shield b cpu=6"));
  EXPECT_EQ(Condition("Degraded").reason, "Recovered");
  EXPECT_THAT(Condition("Degraded").message, HasSubstr("slot 0 on node a"));
}

TEST_F(Shielding, ASlotMakesWayForASystemPodThatPreemptsItsShield) {
  Launch("cpu: 8");
  Set(MakePod(
      "critical", "cpu: 1",
      "spec: {schedulerName: other, priority: 2000000000}, status: {nominatedNodeName: a}"));
  EXPECT_THAT(Covers(), ElementsAre("pending - cpu=8"));
}

TEST_F(Shielding, ACoverWithNoKubeletThatWasLeftHalfDeletedIsDeletedAgain) {
  Launch("cpu: 100");
  api::Cover pending = TheCover();
  ASSERT_EQ(pending.role, api::Cover::Role::kPending);
  pending.meta.deleted = now;
  Rig successor(/*shields=*/true);
  successor.Set(pending);
  EXPECT_THAT(successor.Covers(), IsEmpty());
}

TEST_F(Shielding, WithShieldsOffThoseThatAreLeftAreRemoved) {
  Launch("cpu: 4");
  Rig plain;
  plain.Set(MakeNode("a", "cpu: 8"));
  plain.Set(reservations.at("launch"));
  plain.Set(TheCover());
  EXPECT_THAT(plain.Covers(), IsEmpty());
}

TEST_F(Shielding, AShieldThatTheWatchNeverShowsIsInTheWayUntilItIsFoundMissing) {
  hold_covers = true;
  Launch("cpu: 8");
  const api::Cover shield = cover_writes.at(0).As<RaiseCover>()->cover;
  covers[shield.meta.name] = shield;
  engine->Get<Reservations>().CoverRaised(shield, {}, now);
  Delete("launch");
  Advance(2min);
  Set(MakePod("web", "cpu: 8"));
  EXPECT_EQ(NodeOf("web"), "");
  covers.clear();
  Advance(30s);
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Shielding, AShieldThatGoesWhileItsCreationIsBeingRepeatedIsStillInTheWay) {
  hold_covers = true;
  Launch("cpu: 8");
  const api::Cover shield = cover_writes.at(0).As<RaiseCover>()->cover;
  Set(shield);
  Delete("launch");
  Delete(shield.meta.name);
  Set(MakePod("web", "cpu: 8"));
  EXPECT_EQ(NodeOf("web"), "");
  hold_covers = false;
  Settle();
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Shielding, NewsOfAnEarlierShieldOfTheSameNameDoesNotHideTheOneJustMade) {
  hold_covers = true;
  Launch("cpu: 8");
  api::Cover earlier = cover_writes.at(0).As<RaiseCover>()->cover;
  covers[earlier.meta.name] = earlier;
  engine->Get<Reservations>().CoverRaised(earlier, "second", now);
  Delete("launch");
  Set(MakePod("web", "cpu: 8"));
  earlier.meta.uid = "first";
  earlier.finished = true;
  engine->Apply(std::make_shared<const api::Cover>(earlier));
  Settle();
  engine->Remove(earlier);
  Settle();
  EXPECT_EQ(NodeOf("web"), "");
}

TEST_F(Shielding, AFailureThatComesAfterTheShieldStandsIsIgnored) {
  Launch("cpu: 4");
  engine->Get<Reservations>().CoverRaised(TheCover(), Fail("timed out"), now);
  Settle();
  EXPECT_THAT(Covers(), ElementsAre("shield a cpu=4"));
  EXPECT_TRUE(Condition("Ready").IsTrue());
}

TEST_F(Shielding, AShieldThatNeverShowedUpIsNotAskedForAgainWithoutRoom) {
  Set(MakeReservation("other", "cpu: 4"));
  hold_covers = true;
  Launch("cpu: 4");
  engine->Get<Reservations>().CoverRaised(cover_writes.at(0).As<RaiseCover>()->cover, "lost", now);
  Delete("other");
  Set(MakeNode("a", "cpu: 4"));
  cover_writes.clear();
  Advance(30s);
  for (const Decision& write : cover_writes) {
    EXPECT_NE(write.As<RaiseCover>()->cover.role, api::Cover::Role::kShield);
  }
}

}  // namespace
}  // namespace berth::scheduler::testing
