// Where and when slots go: minCount, topology, start times, gathering and preemption.

#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class Planning : public ::testing::Test, public Rig {
 protected:
  Planning() {
    Set(MakeObject<api::PriorityClass>("low", "value: 1"));
    Set(MakeObject<api::PriorityClass>("high", "value: 9"));
  }

  void AddNode(std::string_view name, int cpu, std::string_view zone = "east") {
    Set(MakeNode(name, fmt::format("cpu: {}", cpu),
                 fmt::format("metadata: {{labels: {{zone: {}}}}}", zone)));
  }
  void RunOn(std::string_view node, std::string_view pod, int cpu, std::string_view more = "") {
    api::Pod made = MakePod(pod, fmt::format("cpu: {}", cpu), more);
    made.node_name = node;
    Set(made);
  }
  void Launch(std::string_view resources, std::string_view spec = "") {
    Set(MakeReservation("launch", resources, spec));
  }
  std::vector<std::string> Nodes() const {
    std::vector<std::string> names;
    for (const auto& slot : StatusOf("launch").slots)
      names.push_back(slot.node + (slot.gathering ? " gathering" : ""));
    return names;
  }
  const api::Condition& Ready() const { return StatusOf("launch").conditions.at(0); }

  const std::string kPreempting = "priorityClassName: high, preemptionPolicy: PreemptLowerPriority";
};

TEST_F(Planning, NothingIsHeldUntilMinCountFitsButWhatIsHeldThenStays) {
  AddNode("a", 8);
  Launch("cpu: 4", "count: 4, minCount: 3");
  EXPECT_EQ(Used("a"), 0);
  EXPECT_THAT(Ready().message, HasSubstr("only 2 of the 3 slots that it needs at once fit"));
  AddNode("b", 4);
  EXPECT_EQ(StatusOf("launch").held, 3);
  Delete("b");
  EXPECT_EQ(StatusOf("launch").held, 2);
}

TEST_F(Planning, SpreadByEvensOutDomainsAsFarAsRoomAllows) {
  AddNode("a", 64);
  AddNode("b", 4, "west");
  Set(MakeNode("unlabelled", "cpu: 64"));
  Launch("cpu: 2", "count: 4, placement: {spreadBy: zone}");
  EXPECT_THAT(Nodes(), UnorderedElementsAre("a", "a", "b", "b"));
  Launch("cpu: 2", "count: 6, placement: {spreadBy: zone}");
  EXPECT_THAT(Nodes(), UnorderedElementsAre("a", "a", "a", "a", "b", "b"));
}

TEST_F(Planning, PackByTakesTheSmallestDomainThatFitsAllAndLeavesItOnlyWithAllSlotsIdle) {
  AddNode("tiny", 4, "north");
  AddNode("a", 4);
  AddNode("b", 4);
  AddNode("huge", 64, "west");
  Launch("cpu: 4", "count: 2, placement: {packBy: zone}");
  EXPECT_THAT(Nodes(), UnorderedElementsAre("a", "b"));
  Launch("cpu: 4", "count: 3, placement: {packBy: zone}");
  EXPECT_THAT(Nodes(), UnorderedElementsAre("huge", "huge", "huge"));

  Set(MakeOwner("web", "cpu: 4"));
  AddNode("larger", 128, "south");
  Launch("cpu: 4", "count: 17, placement: {packBy: zone}");
  EXPECT_THAT(Nodes(), ::testing::Each("huge"));
}

TEST_F(Planning, ItStartsItsLeadTimeEarlyAndItsTtlCountsFromStartAt) {
  AddNode("a", 8);
  Launch("cpu: 8", "startAt: '1970-01-01T10:00:00Z', leadTime: 2h, ttl: 1h");
  Advance(8h - 1s);
  Restart();
  EXPECT_EQ(StatusOf("launch").phase, api::Reservation::Phase::kUpcoming);
  EXPECT_EQ(Used("a"), 0);
  Advance(1s);
  EXPECT_EQ(StatusOf("launch").phase, api::Reservation::Phase::kHeld);
  EXPECT_EQ(StatusOf("launch").expires_at, Time(11h));
}

TEST_F(Planning, WithLeadTimeSmallPodsCannotStarveAWholeNodeSlot) {
  AddNode("busy", 8);
  AddNode("a", 8);
  RunOn("busy", "big", 8);
  RunOn("a", "one", 2);
  RunOn("a", "two", 2);
  Launch("cpu: 8", "leadTime: 1h");
  EXPECT_THAT(Nodes(), ElementsAre("a gathering"));
  EXPECT_EQ(StatusOf("launch").held, 0);
  Set(MakePod("small", "cpu: 1"));
  Delete("one");
  Restart();
  EXPECT_EQ(Used("a"), 8000);
  Delete("two");
  EXPECT_THAT(Nodes(), ElementsAre("a"));
  EXPECT_EQ(NodeOf("small"), "");
}

TEST_F(Planning, AGatheringSlotMovesIfItFitsElsewhereFirst) {
  AddNode("a", 8);
  RunOn("a", "one", 2);
  Launch("cpu: 8", "leadTime: 1h");
  AddNode("b", 8);
  EXPECT_THAT(Nodes(), ElementsAre("b"));
  EXPECT_EQ(Used("a"), 2000);
}

TEST_F(Planning, NoSlotGathersWhereADaemonSetWouldKeepItWaitingForEver) {
  AddNode("a", 8);
  AddNode("b", 9);
  RunOn("a", "agent", 1,
        "metadata: {ownerReferences: [{kind: DaemonSet, name: d, controller: true}]}");
  RunOn("b", "job", 9);
  Launch("cpu: 8", "leadTime: 1h");
  EXPECT_THAT(Nodes(), ElementsAre("b gathering"));
}

TEST_F(Planning, GatheringKeepsNoOwnerOfAnotherSlotOut) {
  AddNode("a", 8);
  RunOn("a", "job", 4);
  Set(MakeReservation("other", "cpu: 2"));
  Launch("cpu: 6", "leadTime: 1h");
  Set(MakeOwner("web", "cpu: 2"));
  EXPECT_EQ(ClaimOf("web"), "other");
}

TEST_F(Planning, NoPodIsEvictedWhoseRoomAGatheringSlotWouldTake) {
  AddNode("a", 8);
  RunOn("a", "job", 4);
  Launch("cpu: 8", "leadTime: 1h");
  Set(MakePod("urgent", "cpu: 4", "spec: {priority: 5}"));
  EXPECT_THAT(Victims(), IsEmpty());
}

TEST_F(Planning, FreedRoomGoesToTheHigherPriority) {
  AddNode("a", 8);
  RunOn("a", "job", 8);
  Set(MakeReservation("early", "cpu: 8"));
  Advance(1s);
  Launch("cpu: 8", "priorityClassName: high");
  Delete("job");
  EXPECT_THAT(Nodes(), ElementsAre("a"));
}

TEST_F(Planning, APreemptingReservationTakesALesserOnesIdleSlotBeforeAnyPod) {
  AddNode("a", 8);
  AddNode("b", 8);
  RunOn("b", "job", 8);
  Set(MakeReservation("lesser", "cpu: 8", "priorityClassName: low"));
  Launch("cpu: 8", kPreempting);
  EXPECT_THAT(Nodes(), ElementsAre("a"));
  EXPECT_EQ(StatusOf("lesser").phase, api::Reservation::Phase::kPending);
  EXPECT_THAT(Victims(), IsEmpty());
}

TEST_F(Planning, ItEvictsOnlyLesserPodsAndKeepsTheirRoomAsTheyGo) {
  AddNode("a", 8);
  RunOn("a", "vital", 2, "spec: {priority: 10}");
  RunOn("a", "job", 6);
  Launch("cpu: 3", "count: 2, " + kPreempting);
  Set(MakePod("small", "cpu: 1"));
  Advance(15s);
  EXPECT_THAT(Victims(), ElementsAre("job"));
  Delete("job");
  EXPECT_THAT(Nodes(), ElementsAre("a", "a"));
  EXPECT_EQ(NodeOf("small"), "");
}

TEST_F(Planning, AnEvictionThatWasLostInARestartIsAskedForAgain) {
  AddNode("a", 8);
  RunOn("a", "job", 8);
  hold_evictions = true;
  Launch("cpu: 8", kPreempting);
  Restart();
  EXPECT_THAT(Victims(), ElementsAre("job", "job"));
}

TEST_F(Planning, NobodyIsEvictedWithoutThePolicyOrForLessThanMinCount) {
  AddNode("a", 8);
  RunOn("a", "job", 8);
  Set(MakeReservation("polite", "cpu: 8", "priorityClassName: high"));
  Launch("cpu: 8", "count: 2, minCount: 2, " + kPreempting);
  EXPECT_THAT(Victims(), IsEmpty());
}

TEST_F(Planning, ItNeverEvictsItsOwnOwners) {
  AddNode("a", 4);
  Launch("cpu: 4", "count: 2, " + kPreempting);
  Set(MakeOwner("web", "cpu: 4"));
  Advance(15s);
  EXPECT_EQ(NodeOf("web"), "a");
  EXPECT_THAT(Victims(), IsEmpty());
}

TEST_F(Planning, WhereItMustWaitItStillDisplacesLesserSlots) {
  Set(MakeNode("a", "cpu: 4",
               "spec: {taints: [{key: karpenter.sh/unregistered, effect: NoExecute}]}"));
  Set(MakeReservation("lesser", "cpu: 3", "placement: {tolerations: [{operator: Exists}]}"));
  Launch("cpu: 3", kPreempting);
  EXPECT_THAT(Nodes(), ElementsAre("a gathering"));
  EXPECT_EQ(StatusOf("lesser").held, 0);
}

TEST_F(Planning, NoSlotGathersTheRoomThatIsBeingClearedForAHigherPod) {
  AddNode("a", 8);
  RunOn("a", "job", 8);
  Set(MakePod("urgent", "cpu: 8", "spec: {priority: 5}"));
  Launch("cpu: 8", "leadTime: 1h");
  Delete("job");
  EXPECT_EQ(NodeOf("urgent"), "a");
}

TEST_F(Planning, PackedSlotsThatAreAllGatheringMoveToADomainThatFitsThemAll) {
  AddNode("a", 8);
  RunOn("a", "job", 8);
  Launch("cpu: 4", "count: 2, leadTime: 1h, placement: {packBy: zone}");
  AddNode("b", 4, "west");
  EXPECT_THAT(Nodes(), ElementsAre("a gathering", "a gathering"));
  AddNode("c", 4, "west");
  EXPECT_THAT(Nodes(), UnorderedElementsAre("b", "c"));
}

TEST_F(Planning, AMissingPriorityClassIsNamedAndUsedOnceItComes) {
  AddNode("a", 8);
  RunOn("a", "job", 8);
  Launch("cpu: 8", "priorityClassName: top, preemptionPolicy: PreemptLowerPriority");
  Advance(1s);
  EXPECT_THAT(StatusOf("launch").conditions.back().message, HasSubstr("no PriorityClass top"));
  Set(MakeObject<api::PriorityClass>("top", "value: 99"));
  EXPECT_THAT(Victims(), ElementsAre("job"));
}

TEST_F(Planning, APreemptingSlotTakesFreeRoomThatALesserPodIsNominatedTo) {
  AddNode("a", 4);
  Set(MakePod("lesser", "cpu: 4", "spec: {schedulerName: other}, status: {nominatedNodeName: a}"));
  Launch("cpu: 4", kPreempting);
  EXPECT_THAT(Nodes(), ElementsAre("a"));
}

TEST_F(Planning, OfEquallyCloseNodesASlotGathersOnTheFirstByName) {
  for (const std::string node : {"b", "a"}) {
    AddNode(node, 4);
    RunOn(node, "on-" + node, 4);
  }
  Launch("cpu: 4", "leadTime: 1h");
  EXPECT_THAT(Nodes(), ElementsAre("a gathering"));
}

TEST_F(Planning, ASlotStopsWaitingForANodeThatOpensWithRoomOnlyForAnother) {
  Set(MakeNode("a", "cpu: 8",
               "spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}"));
  Launch("cpu: 3", "count: 2");
  Set(MakeNode("a", "cpu: 4"));
  EXPECT_THAT(Nodes(), ElementsAre("a"));
}

TEST_F(Planning, ASlotThatLooksForVictimsAgainLeavesALesserOneGathering) {
  AddNode("a", 8);
  RunOn("a", "peer", 7, "spec: {priority: 9}");
  RunOn("a", "lesser", 1);
  Set(MakeReservation("higher", "cpu: 4", kPreempting + ", leadTime: 1h"));
  Launch("cpu: 2", "leadTime: 1h");
  ASSERT_THAT(Nodes(), ElementsAre("a gathering"));
  now += 10s;
  engine->Step(now);
  EXPECT_EQ(FindHold(engine->cluster(), "shop", "launch")->slots().size(), 1);
}

TEST_F(Planning, APreemptingSlotThatWaitsForAStartingNodeStaysWithIt) {
  const std::string starting =
      "spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}";
  Set(MakeNode("a", "cpu: 5", starting));
  RunOn("a", "lesser", 1);
  Launch("cpu: 4", kPreempting);
  Set(MakeNode("b", "cpu: 64", starting));
  Advance(10s);
  EXPECT_THAT(Nodes(), ElementsAre("a gathering"));
}

TEST(PackedSlots, NeverLeaveTheirSelectorToJoinOneOnARelabelledNode) {
  Rig rig;
  rig.Set(MakeNode("a", "cpu: 1", "metadata: {labels: {zone: east}}"));
  rig.Set(MakeReservation("launch", "cpu: 1",
                          "count: 2, placement: {nodeSelector: {zone: east}, packBy: zone}"));
  rig.Set(MakeOwner("web", "cpu: 1"));
  rig.Set(MakeNode("a", "cpu: 4", "metadata: {labels: {zone: west}}"));
  EXPECT_EQ(rig.StatusOf("launch").claimed, 1);
  EXPECT_EQ(rig.StatusOf("launch").held, 0);
}

}  // namespace
}  // namespace berth::scheduler::testing
