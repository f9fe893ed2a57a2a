#include "scheduler/gangs/testing.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class WaitingGangs : public GangTest {
 protected:
  WaitingGangs() {
    AddNodes("ab");
    Occupy("on-a", "a", 2);
    Occupy("on-b", "b", 2);
  }

  void SetArgs(std::string_view args) {
    rig.SetProfile("berth",
                   fmt::format("pluginConfig: [{{name: Coscheduling, args: {{{}}}}}]", args));
  }

  // Every second a small pod comes, and goes after three. Returns how many were bound.
  int StreamFor(Duration time) {
    int bound = 0;
    for (const Time end = rig.now + time; rig.now < end; Pass(1s)) {
      AddPod(fmt::format("small{}", ++streamed_), 1);
      const std::string oldest = fmt::format("small{}", streamed_ - 3);
      if (rig.pods.contains(oldest) && !rig.NodeOf(oldest).empty()) ++bound;
      rig.Delete(oldest);
    }
    return bound;
  }
  void DeleteGang(const std::string& gang) {
    for (int i = 0; i < 10; ++i) rig.Delete(fmt::format("{}-{}", gang, i));
  }
  std::string WhyNotReady() const { return MessageOf(rig.reservations.begin()->first, "Ready"); }

 private:
  int streamed_ = 0;
};

TEST_F(WaitingGangs, OneStartsUnderAStreamOfSmallPodsOnceThoseThatWereThereHaveEnded) {
  AddGang("red", 2, 8);
  EXPECT_GT(StreamFor(59s), 50);
  EXPECT_THAT(rig.reservations, IsEmpty());
  StreamFor(10s);
  EXPECT_EQ(SlotsOf("red"), "ab");
  rig.Delete("on-a");
  EXPECT_EQ(StreamFor(10s), 0);
  EXPECT_THAT(WhyNotReady(), HasSubstr("1 of the 2 slots"));
  rig.Delete("on-b");
  Pass(1s);
  EXPECT_EQ(NodesOf("red"), "ab");
  EXPECT_THAT(rig.reservations, IsEmpty());
  EXPECT_THAT(rig.ShieldPods(), IsEmpty());
}

TEST_F(WaitingGangs, WithAHoldAfterOfZeroOneStarves) {
  SetArgs("holdAfterSeconds: 0");
  AddGang("red", 2, 8);
  StreamFor(5s);
  rig.Delete("on-a");
  rig.Delete("on-b");
  StreamFor(3min);
  EXPECT_EQ(NodesOf("red"), "");
  EXPECT_THAT(rig.reservations, IsEmpty());
}

TEST_F(WaitingGangs, TwoRunOneAfterTheOtherTheOlderFirst) {
  AddGang("red", 2, 8);
  Pass(1s);
  AddGang("blue", 2, 8);
  StreamFor(70s);
  EXPECT_EQ(SlotsOf("red") + "/" + SlotsOf("blue"), "ab/");
  rig.Delete("on-a");
  rig.Delete("on-b");
  StreamFor(5s);
  EXPECT_EQ(NodesOf("red") + "/" + SlotsOf("blue"), "ab/ab");
  DeleteGang("red");
  StreamFor(2s);
  EXPECT_EQ(NodesOf("blue"), "ab");
}

TEST_F(WaitingGangs, WhatIsGatheredOutlastsTheReplacementOfAPod) {
  AddGang("red", 2, 8);
  Pass(70s);
  const std::string name = rig.reservations.begin()->first;
  rig.Delete("red-1");
  EXPECT_EQ(StreamFor(20s), 0);
  Join("red", 2, 8);
  EXPECT_EQ(StreamFor(60s), 0);
  EXPECT_TRUE(rig.reservations.contains(name));
  rig.Delete("on-a");
  rig.Delete("on-b");
  Pass(15s);
  EXPECT_EQ(NodesOf("red"), "ab");
}

TEST_F(WaitingGangs, ItIsLetGoIfNoReplacementComes) {
  AddGang("red", 2, 8);
  Pass(70s);
  rig.Delete("red-1");
  Pass(61s);
  EXPECT_THAT(rig.reservations, IsEmpty());
}

TEST_F(WaitingGangs, AReplacementNeverGathersBehindItsRunningMate) {
  AddGang("red", 2, 6);
  ASSERT_EQ(NodesOf("red"), "ab");
  rig.Delete("on-a");
  rig.Delete(rig.NodeOf("red-0") == "b" ? "red-0" : "red-1");
  Occupy("more-on-b", "b", 6);
  Join("red", 2, 6);
  Pass(70s);
  EXPECT_EQ(SlotsOf("red"), "b");
}

TEST_F(WaitingGangs, OnlyWhatItsOwnReservationsLackIsGathered) {
  rig.Delete("on-a");
  rig.Set(MakeObject<api::Reservation>(
      "own", fmt::format("spec: {{resources: {{nvidia.com/gpu: 8}}, owners: [{{selector: "
                         "{{matchLabels: {{{}: red}}}}}}]}}",
                         api::kPodGroupKey)));
  AddGang("red", 2, 8);
  Pass(70s);
  EXPECT_EQ(SlotsOf("red"), "b");
  rig.Delete("on-b");
  Pass(15s);
  EXPECT_EQ(NodesOf("red"), "ab");
}

TEST_F(WaitingGangs, TwoGatherAtOnceOnDifferentNodes) {
  AddNodes("cd");
  Occupy("on-c", "c", 2);
  Occupy("on-d", "d", 2);
  AddGang("red", 2, 8);
  AddGang("blue", 2, 8);
  Pass(70s);
  EXPECT_THAT(SlotsOf("red") + SlotsOf("blue"),
              ::testing::UnorderedElementsAre('a', 'b', 'c', 'd'));
}

TEST_F(WaitingGangs, OneThatCanNeverFitHoldsNothingUntilThereAreNodesForIt) {
  AddGang("red", 3, 8);
  EXPECT_GT(StreamFor(2min), 110);
  EXPECT_THAT(rig.reservations, IsEmpty());
  AddNodes("c");
  Pass(2s);
  EXPECT_EQ(SlotsOf("red"), "abc");
}

TEST_F(WaitingGangs, TheRoomIsLetGoOnTimeThoughTheLeaderChangesAndTheNextGangGetsItsTurn) {
  SetArgs("holdForSeconds: 600");
  rig.Delete("on-a");
  AddGang("red", 2, 8);
  Pass(30s);
  AddGang("blue", 2, 7);
  RunUntil(5min);
  rig.Restart();
  RunUntil(659s);
  EXPECT_EQ(SlotsOf("red"), "ab");
  RunUntil(665s);
  EXPECT_EQ(SlotsOf("red") + "/" + SlotsOf("blue"), "/ab");
  rig.Restart();
  RunUntil(1250s);
  EXPECT_EQ(SlotsOf("red") + "/" + SlotsOf("blue"), "/ab");
  RunUntil(1280s);
  EXPECT_EQ(SlotsOf("red") + "/" + SlotsOf("blue"), "ab/");
}

TEST_F(WaitingGangs, FreedRoomGoesToALargeOneBeforeLaterAndLowerOnes) {
  rig.Set(MakeObject<api::PriorityClass>("high", "value: 10"));
  Occupy("rest-a", "a", 6, "priority: 10");
  Occupy("rest-b", "b", 6, "priority: 10");
  AddGang("large", 2, 8, "priorityClassName: high, priority: 10, preemptionPolicy: Never");
  for (const char* gang : {"one", "two", "three"}) {
    Pass(1s);
    AddGang(gang, 2, 1);
  }
  Pass(2min);
  for (const char* pod : {"on-a", "on-b", "rest-a", "rest-b"}) {
    rig.Delete(pod);
    Pass(20s);
  }
  EXPECT_EQ(NodesOf("large") + NodesOf("one") + NodesOf("two") + NodesOf("three"), "ab");
}

TEST_F(WaitingGangs, AnOlderOneTakesTheNodesOfAYoungerThatBeganWhileItCouldNot) {
  AddGang("large", 3, 8);
  Pass(1s);
  AddGang("small", 1, 8);
  Pass(2min);
  ASSERT_THAT(SlotsOf("small"), SizeIs(1));
  AddNode("c", "spec: {unschedulable: true}");
  Occupy("on-c", "c", 2);
  AddNodes("c");
  Pass(5s);
  EXPECT_EQ(SlotsOf("large") + "/" + SlotsOf("small"), "abc/");
}

TEST_F(WaitingGangs, AHigherOneStartsAtOnceInTheRoomThatALowerHasGathered) {
  AddGang("low", 2, 8);
  Pass(70s);
  SetPodGroup("high", "minMember: 2");
  Join("high", 0, 6, "priority: 10, preemptionPolicy: Never");
  Pass(40s);
  Join("high", 1, 6, "priority: 10, preemptionPolicy: Never");
  Pass(1s);
  EXPECT_EQ(NodesOf("high") + "/" + SlotsOf("low"), "ab/ab");
  EXPECT_EQ(rig.Used("a", *rig.engine->cluster().ledger.resources().Find("nvidia.com/gpu")), 8);
}

TEST_F(WaitingGangs, EachShapeOfPodGetsItsOwnSlots) {
  SetPodGroup("red", "minMember: 3");
  Join("red", 0, 1);
  Join("red", 1, 7);
  Join("red", 2, 8);
  Pass(70s);
  EXPECT_THAT(rig.reservations, SizeIs(3));
  AddPod("rival", 1);
  rig.Delete("on-a");
  rig.Delete("on-b");
  Pass(1s);
  EXPECT_THAT(NodesOf("red"), SizeIs(3));
}

TEST_F(WaitingGangs, SlotsKeepApartAsThePodsWill) {
  Occupy("rest-a", "a", 6);
  Occupy("rest-b", "b", 6);
  AddGang("red", 2, 2,
          fmt::format("affinity: {{podAntiAffinity: "
                      "{{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: "
                      "kubernetes.io/hostname, labelSelector: {{matchLabels: {{{}: red}}}}}}]}}}}",
                      api::kPodGroupKey));
  Pass(70s);
  EXPECT_EQ(SlotsOf("red"), "ab");
}

TEST_F(WaitingGangs, AGangThatGoesFreesItsRoomAtOnce) {
  AddGang("red", 2, 8);
  Pass(70s);
  AddPod("rival", 1);
  ASSERT_EQ(rig.NodeOf("rival"), "");
  DeleteGang("red");
  EXPECT_NE(rig.NodeOf("rival"), "");
  EXPECT_THAT(rig.reservations, IsEmpty());
}

TEST_F(WaitingGangs, ANewLeaderDeletesWhatIsLeftOfAGangThatHasGone) {
  AddGang("red", 2, 8);
  Pass(70s);
  std::erase_if(rig.pods, [](const auto& it) { return it.first.starts_with("red-"); });
  rig.Restart();
  EXPECT_THAT(rig.reservations, IsEmpty());
}

TEST_F(WaitingGangs, APolicyThatForbidsTheHoldLeavesTheGangWithNone) {
  rig.Set(MakeObject<api::ReservationPolicy>("cap", "spec: {maxHeld: {nvidia.com/gpu: 8}}"));
  AddGang("red", 2, 8);
  Pass(5min);
  EXPECT_THAT(rig.reservations, IsEmpty());
}

TEST_F(WaitingGangs, APodThatEndsBeforeTheRoomIsThereMayUseItMeanwhile) {
  rig.Delete("on-a");
  rig.pods.at("on-b").deadline = kMonday + 30min;
  rig.Set(rig.pods.at("on-b"));
  AddGang("red", 2, 8);
  Pass(70s);
  EXPECT_THAT(WhyNotReady(), HasSubstr("due to stop by " + At(30min)));
  AddPod("long", 8, "activeDeadlineSeconds: 1800");
  AddPod("short", 8, "activeDeadlineSeconds: 600");
  EXPECT_EQ(rig.NodeOf("long") + "/" + rig.NodeOf("short"), "/a");
  RunUntil(30min);
  EXPECT_FALSE(rig.pods.contains("short"));
  rig.Delete("on-b");
  Pass(1s);
  EXPECT_EQ(NodesOf("red"), "ab");
}

TEST_F(WaitingGangs, NothingIsBackfilledWhileAPodInTheWayHasNoKnownEnd) {
  rig.Delete("on-a");
  AddGang("red", 2, 8);
  Pass(70s);
  AddPod("short", 8, "activeDeadlineSeconds: 60");
  EXPECT_EQ(rig.NodeOf("short"), "");
}

TEST_F(WaitingGangs, OnceOnlyLesserPodsAreInItsWayItPreemptsThem) {
  rig.Set(MakeObject<api::PriorityClass>("high", "value: 10"));
  Occupy("peer", "a", 2, "priority: 10");
  AddGang("red", 2, 8, "priorityClassName: high, priority: 10");
  Pass(70s);
  ASSERT_EQ(SlotsOf("red"), "ab");
  ASSERT_THAT(rig.Victims(), IsEmpty());
  rig.Delete("peer");
  Pass(50s);
  EXPECT_EQ(NodesOf("red"), "ab");
}

TEST_F(WaitingGangs, OnlyTheSlotsThatLackRoomAskForNodes) {
  rig.Delete("on-a");
  AddGang("red", 2, 8);
  Pass(80s);
  EXPECT_THAT(rig.ShieldPods(), Contains(HasSubstr("pending")).Times(1));
  for (const char* pod : {"red-0", "red-1"})
    EXPECT_EQ(rig.pods.at(pod).not_scheduled->reason, "WaitingForSlot");
}

}  // namespace
}  // namespace berth::scheduler::testing
