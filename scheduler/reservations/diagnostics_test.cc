// The conditions that say why a hold can't help.

#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using ::testing::HasSubstr;

class Advising : public ::testing::Test, public Rig {
 protected:
  Advising() {
    Set(MakeNode("a", "cpu: 8"));
    Set(MakeReservation("launch", "cpu: 2", "count: 2"));
  }

  std::string Advice(std::string_view type) {
    Advance(std::chrono::seconds(1));
    const api::Condition* condition = api::FindCondition(StatusOf("launch").conditions, type);
    return condition != nullptr ? condition->message : "";
  }
};

TEST_F(Advising, AnOwnerOfAnotherSchedulerIsNamedUntilItGoes) {
  Set(MakePod("stranger", "cpu: 1", "spec: {schedulerName: default-scheduler}"));
  EXPECT_EQ(Advice("OwnerNotScheduledByBerth"), "");
  Set(MakeOwner("web", "cpu: 1", "spec: {schedulerName: default-scheduler, nodeName: a}"));
  EXPECT_THAT(Advice("OwnerNotScheduledByBerth"), HasSubstr("pod web"));
  Delete("web");
  EXPECT_EQ(Advice("OwnerNotScheduledByBerth"), "");
}

TEST_F(Advising, NodesThatDoNotHelpCauseNoWriteUntilAReasonThatWasGivenIsGone) {
  Set(MakeReservation("large", "cpu: 16"));
  Advance(std::chrono::seconds(1));
  const auto version = [&] { return reservations.at("large").meta.resource_version; };
  const auto why = [&] { return StatusOf("large").conditions.at(0).message; };
  const std::string before = version();
  const std::string tainted = "spec: {taints: [{key: repair, effect: NoSchedule}]}";
  Set(MakeNode("b", "cpu: 1", tainted));
  Set(MakeNode("b", "cpu: 1"));
  Set(MakeNode("c", "cpu: 1"));
  Advance(std::chrono::seconds(1));
  EXPECT_EQ(version(), before);
  EXPECT_THAT(why(), HasSubstr("0/1 nodes are available: 1 Insufficient cpu."));

  for (const char* node : {"a", "b", "c"}) Set(MakeNode(node, "cpu: 8", tainted));
  EXPECT_THAT(why(), HasSubstr("0/3 nodes are available: 3 node(s) had untolerated taint(s)."));
}

TEST_F(Advising, ComesLessOftenInAVeryLargeNamespace) {
  api::Pod pod = MakePod("stranger", "cpu: 1", "spec: {schedulerName: default-scheduler}");
  for (int i = 0; i < 10'000; ++i) {
    pod.meta.uid = pod.meta.name = std::to_string(i);
    engine->Apply(std::make_shared<const api::Pod>(pod), now);
  }
  Advance(std::chrono::seconds(1));
  Set(MakeOwner("web", "cpu: 1", "spec: {schedulerName: default-scheduler, nodeName: a}"));
  EXPECT_EQ(Advice("OwnerNotScheduledByBerth"), "");
  EXPECT_THAT(Advice("OwnerNotScheduledByBerth"), HasSubstr("pod web"));
}

TEST_F(Advising, AnOwnerThatFitsNoSlotIsNamedWhetherItWaitsOrGoesElsewhere) {
  Set(MakeOwner("web", "cpu: 12"));
  EXPECT_THAT(Advice("OwnerDoesNotFit"), HasSubstr("pod web fitted no free slot"));
  Set(MakeNode("b", "cpu: 12"));
  EXPECT_THAT(Advice("OwnerDoesNotFit"), HasSubstr("requests cpu=10 more than one holds"));
  Delete("web");
  EXPECT_EQ(Advice("OwnerDoesNotFit"), "");
}

}  // namespace
}  // namespace berth::scheduler::testing
