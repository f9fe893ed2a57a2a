#include "scheduler/reservations/calendar/testing.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Groups : public CalendarTest {
 protected:
  Groups() {
    AddNode("a", "metadata: {labels: {zone: east}}");
    AddNode("b", "metadata: {labels: {zone: west}}");
  }

  // Of the group that its name begins with, which has two members.
  static std::string InGroup(std::string_view name, std::string_view more) {
    return fmt::format("group: {{name: {}, size: 2}}, {}", name.substr(0, name.find('-')), more);
  }
  void Add(std::string_view name, int gpus, std::string_view more = "") {
    rig.Set(MakeReservation(name, Gpus(gpus), InGroup(name, more)));
    rig.RunUntil(rig.now + 2s);
  }
  void BookIn(std::string_view name, int gpus, Duration from, Duration until) {
    Book(name, gpus, from, until, InGroup(name, ""));
  }

  // A slot that gathers has a question mark.
  std::string SlotsOf(const std::string& name) const {
    std::string slots;
    for (const api::Reservation::Slot& it : rig.StatusOf(name).slots)
      slots += it.node + (it.gathering ? "?" : "");
    return slots;
  }
};

TEST_F(Groups, NothingIsHeldUntilAllMembersExist) {
  Add("red-1", 8);
  EXPECT_EQ(Says("red-1", "Ready"), "False WaitingForGroup");
  EXPECT_EQ(MessageOf("red-1", "Ready"), "group red has 1 of its 2 Reservations");
  EXPECT_THAT(rig.ShieldPods(), IsEmpty());
  Add("red-2", 8);
  EXPECT_EQ(Says("red-1", "Ready") + ", " + Says("red-2", "Ready"), "True Held, True Held");
}

TEST_F(Groups, IfOneMemberDoesNotFitNoneHoldsRoomAndAllAskForNodes) {
  AddPod("old", 1);
  Add("red-1", 8);
  Add("red-2", 8);
  EXPECT_EQ(SlotsOf("red-1") + SlotsOf("red-2"), "");
  EXPECT_THAT(MessageOf("red-1", "Ready"), HasSubstr("needs all its slots at once"));
  EXPECT_THAT(rig.ShieldPods(), ElementsAre(HasSubstr("pending"), HasSubstr("pending")));
  rig.Delete("old");
  rig.RunUntil(rig.now + 1s);
  EXPECT_EQ(rig.StatusOf("red-1").held + rig.StatusOf("red-2").held, 2);
}

TEST_F(Groups, TheLargestMemberChoosesFirst) {
  AddPod("old", 6, "nodeName: b");
  Add("red-1", 2);
  Add("red-2", 8);
  EXPECT_EQ(SlotsOf("red-1") + SlotsOf("red-2"), "ba");
}

TEST_F(Groups, AllSlotsGatherUntilAllHaveTheirRoomAcrossARestart) {
  AddPod("old", 1, "nodeName: b");
  Add("red-1", 8, "leadTime: 1h");
  Add("red-2", 8, "leadTime: 1h");
  rig.Restart();
  EXPECT_EQ(SlotsOf("red-1") + SlotsOf("red-2"), "a?b?");
  AddPod("rival", 1);
  rig.Delete("old");
  EXPECT_EQ(SlotsOf("red-1") + SlotsOf("red-2") + rig.NodeOf("rival"), "ab");
}

TEST_F(Groups, TwoNeverGatherOnOneNode) {
  AddPod("on-a", 6, "nodeName: a");
  AddPod("on-b", 6, "nodeName: b");
  const auto on = [](std::string_view node) {
    return fmt::format("leadTime: 1h, placement: {{nodeName: {}}}", node);
  };
  Add("red-1", 4, on("a"));
  Add("blue-1", 4, on("b"));
  Add("red-2", 4, on("b"));
  Add("blue-2", 4, on("a"));
  EXPECT_EQ(SlotsOf("red-1") + SlotsOf("red-2") + SlotsOf("blue-1") + SlotsOf("blue-2"), "a?b?");
  EXPECT_THAT(MessageOf("blue-1", "Ready"), HasSubstr("earlier groups gather"));
  rig.Delete("on-a");
  rig.Delete("on-b");
  rig.RunUntil(rig.now + 1s);
  EXPECT_EQ(SlotsOf("red-1") + SlotsOf("red-2") + SlotsOf("blue-1") + SlotsOf("blue-2"), "abba");
}

TEST_F(Groups, AHigherOneTakesOverTheNodesOfOneThatGathers) {
  rig.Set(MakeObject<api::PriorityClass>("high", "value: 10"));
  AddPod("old", 1, "nodeName: b");
  for (const char* name : {"red-1", "red-2"}) Add(name, 8, "leadTime: 1h");
  for (const char* name : {"blue-1", "blue-2"})
    Add(name, 8, "leadTime: 1h, priorityClassName: high");
  EXPECT_EQ(SlotsOf("red-1") + SlotsOf("red-2") + "/" + SlotsOf("blue-1") + SlotsOf("blue-2"),
            "/a?b?");
}

TEST_F(Groups, OneThatLosesAMemberOrANodeWhileItGathersLetsAllGo) {
  AddPod("old", 1, "nodeName: b");
  Add("red-1", 8, "leadTime: 1h");
  Add("red-2", 8, "leadTime: 1h");
  rig.Delete("red-2");
  EXPECT_EQ(SlotsOf("red-1"), "");
  Add("red-2", 8, "leadTime: 1h");
  ASSERT_EQ(SlotsOf("red-1"), "a?");
  rig.Delete("b");
  EXPECT_EQ(SlotsOf("red-1"), "");
}

TEST_F(Groups, OnceHeldAMemberKeepsItsRoomButIsReadyOnlyWithTheOthers) {
  Add("red-1", 8, "placement: {nodeSelector: {zone: east}}");
  Add("red-2", 8);
  rig.Delete("b");
  EXPECT_EQ(SlotsOf("red-1") + " " + Says("red-1", "Ready"), "a False WaitingForGroup");
  AddNode("c");
  EXPECT_EQ(SlotsOf("red-2") + " " + Says("red-1", "Ready"), "c True Held");
}

TEST_F(Groups, QuotaCountsAllMembersTogether) {
  rig.Set(MakeObject<api::ResourceQuota>("gpus", "spec: {hard: {requests.nvidia.com/gpu: 12}}"));
  Add("red-1", 8);
  Add("red-2", 8);
  EXPECT_EQ(Says("red-1", "Ready"), "False QuotaLimit");
  EXPECT_THAT(rig.ShieldPods(), IsEmpty());
}

TEST_F(Groups, MembersThatPackByOneLabelShareItsValue) {
  AddNode("c", "metadata: {labels: {zone: west}}");
  Add("red-1", 8, "placement: {packBy: zone}");
  Add("red-2", 8, "placement: {packBy: zone}");
  EXPECT_THAT(SlotsOf("red-1") + SlotsOf("red-2"), ::testing::AnyOf("bc", "cb"));
}

TEST_F(Groups, OneEvictsNobodyUnlessAllOfItWouldFit) {
  rig.Set(MakeObject<api::PriorityClass>("high", "value: 10"));
  AddPod("low", 8, "nodeName: a");
  AddPod("peer", 8, "nodeName: b, priority: 10");
  for (const char* name : {"red-1", "red-2"})
    Add(name, 8, "priorityClassName: high, preemptionPolicy: PreemptLowerPriority");
  EXPECT_THAT(rig.Victims(), IsEmpty());
  rig.Delete("peer");
  rig.RunUntil(rig.now + 1min);
  EXPECT_THAT(rig.Victims(), ElementsAre("low"));
  EXPECT_EQ(rig.StatusOf("red-1").held + rig.StatusOf("red-2").held, 2);
}

TEST_F(Groups, MembersThatDisagreeAreNamed) {
  Add("red-1", 1);
  rig.Set(MakeReservation("red-2", Gpus(1), "group: {name: red, size: 3}"));
  EXPECT_EQ(MessageOf("red-1", "Ready"),
            "Reservations red-1 and red-2 of group red differ in spec.group.size");
}

TEST_F(Groups, AnOwnerTakesTheSlotThatWasShapedForIt) {
  const auto owned = [](std::string_view more) {
    return fmt::format("owners: [{{annotations: {{job: red}}}}], {}", more);
  };
  for (const char* zone : {"east", "west"}) {
    rig.Delete("red-1");
    rig.Delete("red-2");
    rig.Delete("anywhere");
    Add("red-1", 8, owned(""));
    Add("red-2", 8, owned(fmt::format("placement: {{nodeSelector: {{zone: {}}}}}", zone)));
    AddPod("anywhere", 8, "", "annotations: {job: red}");
    EXPECT_EQ(rig.ClaimOf("anywhere"), "red-1");
  }
}

TEST_F(Groups, AFirmOneIsBookedWholeOrNotAtAllAndSaysWhenItCouldBe) {
  Book("other", 8, 1h, 3h);
  BookIn("red-1", 8, 2h, 4h);
  EXPECT_EQ(Says("red-1"), "False WaitingForGroup");
  BookIn("red-2", 8, 2h, 4h);
  EXPECT_EQ(Says("red-1") + ", " + Says("red-2"), "False NoRoom, False NoRoom");
  EXPECT_THAT(BookedNodesOf("red-1"), IsEmpty());
  EXPECT_EQ(rig.StatusOf("red-1").earliest_start, kMonday + 3h);

  BookIn("red-1", 8, 3h, 5h);
  BookIn("red-2", 8, 3h, 5h);
  EXPECT_EQ(Says("red-1") + ", " + Says("red-2"), "True Booked, True Booked");
  RunUntil(3h);
  EXPECT_EQ(Says("red-1", "Ready") + ", " + Says("red-2", "Ready"), "True Held, True Held");
}

TEST_F(Groups, AMemberThatComesBackAfterItsEndCostsNoOtherItsYes) {
  BookIn("red-1", 8, 1h, 2h);
  BookIn("red-2", 8, 5h, 6h);
  RunUntil(3h);
  Book("other", 8, 3h, 5h, "count: 2");
  BookIn("red-1", 8, 1h, 4h);
  EXPECT_EQ(Says("red-1") + ", " + Says("red-2"), "False NoRoom, True Booked");
}

TEST_F(Groups, ARefusedFirmOneIsBookedWhenRoomComes) {
  Book("other", 8, 1h, 3h);
  BookIn("red-1", 8, 2h, 4h);
  BookIn("red-2", 8, 2h, 4h);
  rig.Delete("other");
  rig.Restart();
  EXPECT_EQ(Says("red-1") + ", " + Says("red-2"), "True Booked, True Booked");
}

TEST_F(Groups, AFirmOneThatLosesANodeBeforeItOpensLosesAllItsBookings) {
  BookIn("red-1", 8, 2h, 4h);
  BookIn("red-2", 8, 2h, 4h);
  rig.Delete("b");
  EXPECT_EQ(Says("red-1") + ", " + Says("red-2"), "False NoRoom, False NoRoom");
  AddPod("lasting", 8);
  EXPECT_EQ(rig.NodeOf("lasting"), "a");
}

TEST_F(Groups, AReservationCanBeLikeAPod) {
  AddPod("model", 8, "nodeSelector: {zone: west}", "labels: {app: model}");
  AddNode("c", "metadata: {labels: {zone: west}}");
  rig.Set(MakeObject<api::Reservation>("twin", "spec: {like: {kind: Pod, name: model}}"));
  EXPECT_EQ(SlotsOf("twin"), "c");
  AddPod("second", 8, "", "labels: {app: model}");
  EXPECT_EQ(rig.ClaimOf("second"), "twin");
}

}  // namespace
}  // namespace berth::scheduler::testing
