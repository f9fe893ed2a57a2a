#include "scheduler/reservations/calendar/testing.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;

using Handovers = CalendarTest;

TEST_F(Handovers, ComeOutOfTheLeavingTenantsTimeWhateverItsBudget) {
  AddNode("a");
  rig.Set(
      MakeObject<api::PodDisruptionBudget>("all", "spec: {selector: {matchLabels: {team: red}}}"));
  Book("red", 8, 0h, 12h, "reuse: Pool");
  Book("blue", 8, 12h, 20h);
  AddOwner("slow", "red", 8, "terminationGracePeriodSeconds: 1200");
  AddOwner("next", "blue", 8);
  AddPod("stranger", 8);

  RunUntil(12h - 15min);
  EXPECT_EQ(rig.evicted.at("slow"), kMonday + 12h - 20min - 10s);
  EXPECT_EQ(rig.warned.at("slow"), rig.evicted.at("slow") - 10min);
  AddOwner("replacement", "red", 8, "terminationGracePeriodSeconds: 1200");
  RunUntil(12h - 6s);
  EXPECT_THAT(rig.MessageOf("replacement"), HasSubstr("Reservation red ends too soon"));
  EXPECT_EQ(rig.NodeOf("next"), "");

  RunUntil(12h);
  EXPECT_EQ(rig.ClaimOf("next"), "blue");
  EXPECT_EQ(rig.NodeOf("replacement"), "");
  EXPECT_EQ(rig.NodeOf("stranger"), "");
}

TEST_F(Handovers, NeverLeaveTheRoomWithoutAShieldOrAMarker) {
  AddNode("a");
  Book("red", 8, 0h, 1h);
  Book("blue", 8, 1h, 2h);
  RunUntil(1h - 6s);
  rig.hold_shield_pods = true;
  for (rig.Advance(1s); !rig.shield_pod_writes.empty(); rig.Advance(200ms)) {
    rig.FinishShieldPodWrite();
    ASSERT_THAT(rig.ShieldPods(), Contains(::testing::EndsWith("a nvidia.com/gpu=8")));
  }
  EXPECT_EQ(Says("blue", "Ready"), "True Held");
  rig.hold_shield_pods = false;
  RunUntil(1h);
  EXPECT_THAT(rig.ShieldPods(), ElementsAre("shield a nvidia.com/gpu=8"));
}

TEST_F(Handovers, WaitForAPodThatIsStuckOrMoveAwayFromIt) {
  AddNode("a");
  Book("red", 8, 0h, 1h);
  Book("blue", 8, 1h, 2h);
  AddPod("stuck", 8, "", "labels: {team: red}, finalizers: [example.com/keep]");
  AddOwner("next", "blue", 8);
  RunUntil(70min);
  EXPECT_EQ(Says("blue", "Ready"), "False WaitingForPod");
  EXPECT_THAT(MessageOf("blue", "Ready"),
              HasSubstr("pod stuck, which is still terminating, to leave node a"));
  EXPECT_EQ(rig.NodeOf("next"), "");

  AddPod("stranger", 8);
  rig.Advance(1s);
  AddNode("b");
  EXPECT_EQ(rig.NodeOf("next"), "b");
  EXPECT_EQ(rig.ClaimOf("next"), "blue");
}

TEST_F(Handovers, AreAskedForAgainUntilTheyHappen) {
  AddNode("a");
  Reserve("red", 8, 0h, 1h, "atEnd: Evict");
  AddOwner("worker", "red", 8);
  rig.hold_evictions = true;
  RunUntil(1h - 30s);
  rig.hold_evictions = false;
  RunUntil(1h - 28s);
  EXPECT_TRUE(rig.pods.at("worker").meta.deleted);
}

TEST_F(Handovers, AreNotPutOffByDeletingAPodWithALongerGrace) {
  AddNode("a");
  Book("red", 8, 0h, 1h, "reuse: Pool, lend: {graceSeconds: 30}");
  Book("blue", 8, 1h, 2h);
  const auto linger = [&](const std::string& name) {
    api::Pod pod = rig.pods.at(name);
    pod.meta.deleted = rig.now + 24h;
    pod.lingers = true;
    rig.Set(pod);
  };
  AddBorrower("guest", 8);
  linger("guest");
  AddOwner("worker", "red", 8);
  RunUntil(1min);
  ASSERT_EQ(rig.NodeOf("worker"), "a");
  linger("worker");
  RunUntil(1h);
  EXPECT_EQ(Says("blue", "Ready"), "True Held");
}

TEST_F(Handovers, DoNotWaitForABindingOfAnEarlierLeader) {
  AddNode("a");
  Book("red", 8, 0h, 1h);
  Book("blue", 8, 1h, 2h);
  RunUntil(1h - 20s);
  rig.hold_binds = true;
  AddOwner("late", "red", 8, "terminationGracePeriodSeconds: 1");
  rig.Advance(10s);
  rig.Restart();
  RunUntil(1h);
  EXPECT_EQ(Says("blue", "Ready"), "True Held");
}

TEST_F(Handovers, CountOnNoEndThatAnEditPutsWithinAPodsGrace) {
  AddNode("a");
  Book("red", 4, 0h, 2h);
  Book("blue", 4, 1h, 2h);
  AddOwner("worker", "red", 4, "terminationGracePeriodSeconds: 600");
  RunUntil(59min);
  Book("red", 4, 0h, 1h);
  AddPod("stranger", 4);
  RunUntil(1h);
  EXPECT_EQ(Says("blue", "Ready"), "True Held");
}

TEST_F(Handovers, CountOnNoSuchEndBeforeTheWatchShowsTheEviction) {
  AddNode("a");
  Book("red", 4, 0h, 2h);
  Book("blue", 4, 1h, 2h);
  AddOwner("worker", "red", 4, "terminationGracePeriodSeconds: 600");
  AddPod("stranger", 4);
  RunUntil(59min);
  Book("red", 4, 0h, 58min);
  EXPECT_EQ(rig.NodeOf("stranger"), "");
}

TEST_F(Handovers, OutliveTheirReservation) {
  AddNode("a");
  Book("red", 8, 0h, 1h);
  Book("blue", 8, 1h, 2h);
  AddOwner("worker", "red", 8);
  rig.Delete("red");
  rig.Restart();
  RunUntil(1h);
  EXPECT_EQ(Says("blue", "Ready"), "True Held");
}

TEST_F(Handovers, FollowAnEditOfAtEnd) {
  AddNode("a");
  Reserve("red", 8, 0h, 1h);
  AddOwner("worker", "red", 8);
  Reserve("red", 8, 0h, 1h, "atEnd: Evict");
  EXPECT_EQ(EndOf("worker"), At(1h));
  Reserve("red", 8, 0h, 1h);
  RunUntil(2h);
  EXPECT_EQ(EndOf("worker"), "");
  EXPECT_THAT(rig.evicted, IsEmpty());
}

TEST_F(Handovers, AreNotBroughtOnByAnEditAfterTheEnd) {
  AddNode("a");
  Reserve("red", 4, 0h, 1h, "reuse: Pool");
  Reserve("blue", 4, 0h, 1h, "firm: true");
  for (const char* team : {"red", "blue"}) AddOwner(std::string(team) + "-worker", team, 4);
  RunUntil(2h);
  Reserve("red", 4, 0h, 1h, "reuse: Pool, atEnd: Evict");
  Book("blue", 4, 0h, 1h);
  RunUntil(3h);
  EXPECT_THAT(rig.evicted, IsEmpty());
}

TEST_F(Handovers, CoverThePodsOfAProfileThatComesAfterThem) {
  AddNode("a");
  rig.SetProfile("batch", "");
  Book("red", 8, 1h, 2h);
  AddPod("short", 8, "schedulerName: batch, activeDeadlineSeconds: 60");
  rig.Restart();
  RunUntil(1h);
  EXPECT_THAT(rig.evicted, ElementsAre(Key("short")));
}

TEST_F(Handovers, IgnoreAnEndThatWasCopiedFromAnotherPod) {
  AddNode("a");
  const std::string copied =
      fmt::format("annotations: {{berth.dev/ends-at: '{}', berth.dev/borrowed: red}}", At(1min));
  AddPod("copy", 1, "", copied);
  AddPod("stock", 1, "schedulerName: default-scheduler, nodeName: a", copied);
  AddPod("foreign", 1, "schedulerName: volcano, nodeName: a", copied);
  RunUntil(1h);
  EXPECT_THAT(rig.evicted, IsEmpty());
}

using Backfilling = CalendarTest;

TEST_F(Backfilling, AdmitsOnlyPodsThatEndInTimeAndEvictsThemThen) {
  AddNode("a");
  Book("red", 8, 1h, 2h);
  AddPod("endless", 4);
  AddPod("long", 4, "activeDeadlineSeconds: 3570");
  AddPod("short", 4, "activeDeadlineSeconds: 1800");
  EXPECT_EQ(rig.NodeOf("endless"), "");
  EXPECT_EQ(rig.NodeOf("long"), "");
  EXPECT_EQ(EndOf("short"), At(1846s));
  rig.Advance(1s);
  EXPECT_THAT(rig.ShieldPods(), ElementsAre("shield a nvidia.com/gpu=4"));

  rig.Restart();
  RunUntil(1h);
  EXPECT_THAT(rig.evicted, ElementsAre(std::pair("short", kMonday + 1806s)));
  EXPECT_EQ(Says("red", "Ready"), "True Held");
}

TEST_F(Backfilling, WaitsForTheShieldAsAnOwnerDoes) {
  AddNode("a");
  Book("red", 8, 1h, 2h);
  rig.slow_shields = true;
  AddPod("short", 8, "activeDeadlineSeconds: 60");
  EXPECT_THAT(rig.ShieldPods(),
              ElementsAre("marker a nvidia.com/gpu=8", "shield a nvidia.com/gpu=8 stopping"));
  EXPECT_EQ(rig.NodeOf("short"), "");
  rig.StopShields();
  rig.Advance(1s);
  EXPECT_EQ(rig.NodeOf("short"), "a");
  EXPECT_THAT(rig.ShieldPods(), IsEmpty());

  rig.Terminate("short");
  EXPECT_THAT(rig.ShieldPods(), ElementsAre("marker a nvidia.com/gpu=8"));
}

TEST_F(Backfilling, GoesByAJobsDeadlineEvenIfThatComesLaterOrIsRaised) {
  AddNode("a");
  Book("red", 8, 1h, 2h);
  AddPod("trainer", 8, "",
         "ownerReferences: [{kind: Job, name: train, uid: train, controller: true}]");
  const std::string started = fmt::format("status: {{startTime: '{}'}}", At(0s));
  rig.Set(MakeObject<api::Job>("train", "spec: {activeDeadlineSeconds: 600}, " + started));
  RunUntil(1min);
  EXPECT_EQ(EndOf("trainer"), At(640s));

  rig.Set(MakeObject<api::Job>("train", "metadata: {generation: 2}, " + started));
  RunUntil(1h);
  EXPECT_EQ(rig.evicted.at("trainer"), kMonday + 600s);
  EXPECT_EQ(Says("red", "Ready"), "True Held");
}

TEST_F(Backfilling, UsesWhatASlotHasGatheredUntilItsStart) {
  AddNode("a");
  AddPod("blocker", 4);
  Reserve("red", 8, 1h, 2h, "leadTime: 1h");
  AddPod("long", 4, "activeDeadlineSeconds: 3600");
  AddPod("short", 4, "activeDeadlineSeconds: 600");
  EXPECT_EQ(rig.NodeOf("short"), "a");
  rig.Delete("blocker");
  RunUntil(1h);
  EXPECT_EQ(rig.NodeOf("long"), "");
  EXPECT_EQ(Says("red", "Ready"), "True Held");
}

using Loans = CalendarTest;

constexpr std::string_view kLends = "reuse: Pool, lend: {graceSeconds: 30}";

TEST_F(Loans, ComeAfterFreeRoomAndLeaveTheLenderReady) {
  AddNode("a");
  Reserve("red", 4, 0h, 9h, kLends);
  AddBorrower("first", 4);
  AddBorrower("second", 3);
  EXPECT_FALSE(rig.pods.at("first").meta.annotations.contains(api::kBorrowedKey));
  EXPECT_EQ(rig.pods.at("second").meta.annotations.at("berth.dev/borrowed"), "red");
  EXPECT_EQ(rig.StatusOf("red").lent.ToString(), "nvidia.com/gpu=3");
  EXPECT_THAT(rig.ShieldPods(), ElementsAre("shield a nvidia.com/gpu=1"));

  rig.Restart();
  AddPod("stranger", 1);
  rig.hold_shield_pods = true;
  rig.Delete("second");
  EXPECT_EQ(Says("red", "Ready"), "True Held");
  EXPECT_EQ(rig.NodeOf("stranger"), "");
  EXPECT_TRUE(rig.StatusOf("red").lent.empty());
}

TEST_F(Loans, AreOnlyForThoseWhoAskAndQualify) {
  AddNode("a");
  Reserve("red", 4, 0h, 9h);
  Reserve("blue", 4, 0h, 9h,
          "lend: {graceSeconds: 30, namespaceSelector: {matchLabels: {batch: 'yes'}}}");
  AddBorrower("foreign", 1);
  EXPECT_EQ(rig.NodeOf("foreign"), "");
  rig.Set(MakeObject<api::Namespace>("shop", "metadata: {labels: {batch: 'yes'}}"));
  AddPod("silent", 1);
  AddBorrower("slow", 1, "terminationGracePeriodSeconds: 31");
  AddBorrower("shy", 1,
              "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
              "[{topologyKey: x, labelSelector: {}}]}}");
  AddBorrower("large", 4);
  RunUntil(1min);
  EXPECT_EQ(rig.NodeOf("foreign"), "a");
  for (const char* pod : {"silent", "slow", "shy", "large"}) EXPECT_EQ(rig.NodeOf(pod), "") << pod;
}

TEST_F(Loans, AreRecalledFewestAndYoungestWhateverTheirPriority) {
  AddNode("a");
  Reserve("red", 8, 0h, 9h, kLends);
  AddBorrower("oldest", 2);
  AddBorrower("large", 4, "priority: 1000");
  AddBorrower("small", 1);
  AddBorrower("youngest", 1);
  AddOwner("one", "red", 1);
  EXPECT_THAT(rig.evicted, ElementsAre(Key("youngest")));
  RunUntil(1min);
  AddOwner("four", "red", 4);
  EXPECT_THAT(rig.evicted, ElementsAre(Key("large"), Key("youngest")));
  EXPECT_EQ(rig.NodeOf("four"), "");
  RunUntil(1min + 30s);
  EXPECT_EQ(rig.ClaimOf("four"), "red");
  EXPECT_EQ(Says("red", "Ready"), "True Held");
}

TEST_F(Loans, ServeNoTwoOwnersWithOneBorrowerAndKeepNeitherWaitingForTheOthers) {
  AddNode("a");
  Reserve("red", 4, 0h, 9h, "count: 2, lend: {graceSeconds: 30}");
  AddBorrower("old", 4);
  AddBorrower("young", 4);
  RunUntil(1min);
  AddOwner("first", "red", 4);
  RunUntil(80s);
  AddOwner("second", "red", 4);
  AddBorrower("replacement", 4);
  RunUntil(90s);
  EXPECT_EQ(rig.NodeOf("first"), "a");
  EXPECT_EQ(rig.NodeOf("second"), "");
  RunUntil(110s);
  EXPECT_EQ(rig.NodeOf("second"), "a");
  EXPECT_EQ(rig.NodeOf("replacement"), "");
}

TEST_F(Loans, AreLeftAloneWhileTheOwnerHasAnotherSlot) {
  AddNode("a");
  AddNode("b");
  Reserve("red", 8, 0h, 9h, "count: 2, lend: {graceSeconds: 30}");
  AddBorrower("guest", 8);
  AddOwner("worker", "red", 8);
  EXPECT_THAT(rig.evicted, IsEmpty());
  EXPECT_EQ(rig.ClaimOf("worker"), "red");
}

TEST_F(Loans, GiveUpWhatTheyTookBesideTheSlotToo) {
  AddNode("a");
  Reserve("red", 8, 0h, 9h, kLends);
  rig.Set(MakePod("guest", "memory: 200Gi, " + Gpus(1),
                  "metadata: {annotations: {berth.dev/borrow: 'true'}}"));
  for (const char* name : {"first", "second"})
    rig.Set(MakePod(name, "memory: 200Gi, " + Gpus(1), "metadata: {labels: {team: red}}"));
  RunUntil(1min);
  EXPECT_EQ(rig.NodeOf("first"), "a");
  EXPECT_EQ(rig.NodeOf("second"), "");
}

TEST_F(Loans, OfBookedRoomLastIntoTheWindowAndEndWithIt) {
  AddNode("a");
  Book("red", 8, 1h, 2h, kLends);
  Book("blue", 8, 2h, 3h);
  AddBorrower("guest", 8);
  EXPECT_EQ(EndOf("guest"), At(2h));
  EXPECT_EQ(rig.StatusOf("red").lent.ToString(), "nvidia.com/gpu=8");
  RunUntil(1h);
  EXPECT_EQ(Says("red", "Ready"), "True Held");
  EXPECT_THAT(rig.evicted, IsEmpty());
  RunUntil(2h);
  EXPECT_EQ(Says("blue", "Ready"), "True Held");
}

TEST_F(Loans, StandInTheWayOfNoBooking) {
  AddNode("a");
  Book("red", 8, 5h, 6h, kLends);
  AddBorrower("old", 4);
  AddBorrower("young", 4);
  Book("blue", 4, 1h, 2h);
  EXPECT_EQ(Says("blue"), "True Booked");
  RunUntil(1h);
  EXPECT_THAT(rig.evicted, ElementsAre(std::pair("young", kMonday + 1h - 40s)));
  EXPECT_EQ(Says("blue", "Ready"), "True Held");
}

}  // namespace
}  // namespace berth::scheduler::testing
