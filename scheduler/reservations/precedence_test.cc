// Priority between pods that wait and slots that wait.

#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;

// With whether the Reservation gathers room while it waits.
class Outranking : public ::testing::TestWithParam<bool>, public Rig {
 protected:
  Outranking() : Rig(/*shields=*/true) {
    Set(MakeNode("a", "cpu: 4"));
    Set(MakeObject<api::PriorityClass>("low", "value: -5"));
    Set(MakePod("filler", "cpu: 4", "spec: {priority: 2000}"));
    Set(MakeReservation(
        "launch", "cpu: 4",
        GetParam() ? "priorityClassName: low, leadTime: 1h" : "priorityClassName: low"));
  }

  void AddWaiter(const std::string& scheduler, int priority) {
    api::Pod pod =
        MakePod("waiter", "cpu: 4",
                fmt::format("spec: {{schedulerName: {}, priority: {}}}", scheduler, priority));
    pod.not_scheduled = std::make_shared<api::Condition>(api::Condition{.type = "PodScheduled"});
    Set(pod);
  }

  static api::Pod Member(std::string_view spec) {
    return MakePod(
        "db-0", "cpu: 4",
        fmt::format("metadata: {{ownerReferences: [{{kind: StatefulSet, name: db, uid: db, "
                    "controller: true}}]}}, spec: {{priority: 1000, {}}}",
                    spec));
  }
  void RestartMember(int replicas_left) {
    Set(Member("nodeName: a"));
    Delete("filler");
    Set(MakeObject<api::StatefulSet>("db", fmt::format("spec: {{replicas: {}}}", replicas_left)));
    Terminate("db-0");
    Delete("db-0");
  }
};

INSTANTIATE_TEST_SUITE_P(Gathering, Outranking, ::testing::Bool());

TEST_P(Outranking, APodOfBerthsTakesFreedRoomFirst) {
  AddWaiter("berth", 0);
  Delete("filler");
  Advance(10s);
  EXPECT_EQ(NodeOf("waiter"), "a");
  EXPECT_EQ(StatusOf("launch").held, 0);
}

TEST_P(Outranking, APodOfTheSamePriorityDoesNot) {
  AddWaiter("berth", -5);
  Delete("filler");
  Advance(10s);
  EXPECT_EQ(NodeOf("waiter"), "");
  EXPECT_EQ(StatusOf("launch").held, 1);
}

TEST_P(Outranking, AStockPodGetsATurnWithNoShieldPodInItsWayAndLosesItIfItNeverComes) {
  AddWaiter("default-scheduler", 0);
  Delete("filler");
  Advance(10s);
  EXPECT_EQ(StatusOf("launch").held, 0);
  EXPECT_THAT(ShieldPods(), ::testing::Each(::testing::StartsWith("pending")));
  const api::BindingReview binding{"shop", "waiter", "waiter", "a", /*dry_run=*/true};
  EXPECT_EQ(engine->Get<Reservations>().Judge(binding, now).kind, api::Ruling::Kind::kAdmit);
  Advance(20s);
  EXPECT_EQ(StatusOf("launch").held, 1);
}

TEST_P(Outranking, ADeletedPodsReplacementGoesAheadBeforeItExists) {
  RestartMember(/*replicas_left=*/1);
  Advance(5s);
  EXPECT_EQ(StatusOf("launch").held, 0);
  Set(Member(""));
  EXPECT_EQ(NodeOf("db-0"), "a");
}

TEST_P(Outranking, NoReplacementIsAwaitedAfterAScaleDown) {
  RestartMember(/*replicas_left=*/0);
  EXPECT_EQ(StatusOf("launch").held, 1);
}

TEST(GatheredRoom, GoesToASlotWhosePriorityRises) {
  Rig rig;
  rig.Set(MakeNode("a", "cpu: 8"));
  rig.Set(MakePod("filler", "cpu: 4", "spec: {priority: 2000}"));
  rig.Set(MakeObject<api::PriorityClass>("batch", "value: -5"));
  rig.Set(MakeReservation("large", "cpu: 5", "leadTime: 1h"));
  rig.Set(MakeReservation("small", "cpu: 3", "priorityClassName: batch, leadTime: 1h"));
  rig.Advance(10s);
  ASSERT_EQ(rig.StatusOf("small").held, 0);

  rig.Set(MakeObject<api::PriorityClass>("batch", "value: 5"));
  rig.Advance(10s);
  EXPECT_EQ(rig.StatusOf("small").held, 1);
}

}  // namespace
}  // namespace berth::scheduler::testing
