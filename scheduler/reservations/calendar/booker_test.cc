#include "scheduler/reservations/calendar/testing.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

using Bookings = CalendarTest;

TEST_F(Bookings, TheSecondForTheSameRoomIsToldWhenItWouldFit) {
  AddNode("a");
  Book("red", 8, 8h, 20h);
  Book("blue", 8, 12h, 22h);
  EXPECT_EQ(Says("red"), "True Booked");
  EXPECT_EQ(Says("blue"), "False NoRoom");
  EXPECT_EQ(rig.StatusOf("blue").earliest_start, kMonday + 20h);
  EXPECT_EQ(rig.StatusOf("blue").booking, std::nullopt);

  Book("blue", 8, 20h, 30h);
  EXPECT_EQ(Says("blue"), "True Booked");
  EXPECT_EQ(rig.StatusOf("blue").earliest_start, std::nullopt);
}

TEST_F(Bookings, TheEarliestStartSkipsGapsThatAreTooShort) {
  AddNode("a");
  AddNode("b");
  Book("red", 8, 1h, 5h, "count: 2");
  Book("green", 8, 7h, 9h);
  Book("blue", 8, 2h, 5h, "count: 2");
  EXPECT_EQ(rig.StatusOf("blue").earliest_start, kMonday + 9h);
  Book("grey", 8, 2h, 4h, "count: 2");
  EXPECT_EQ(rig.StatusOf("grey").earliest_start, kMonday + 5h);
}

TEST_F(Bookings, TheEarliestStartIsInOneDomainOfPackBy) {
  AddNode("a", "metadata: {labels: {zone: x}}");
  AddNode("b", "metadata: {labels: {zone: x}}");
  AddNode("c", "metadata: {labels: {zone: y}}");
  Book("red", 8, 1h, 5h, "placement: {nodeName: a}");
  Book("blue", 8, 2h, 3h, "count: 2, placement: {packBy: zone}");
  EXPECT_EQ(rig.StatusOf("blue").earliest_start, kMonday + 5h);
}

TEST_F(Bookings, DisjointWindowsShareANodeAndItsShield) {
  AddNode("a");
  AddNode("b");
  Book("red", 6, 1h, 2h);
  Book("blue", 8, 2h, 3h);
  const std::string node = BookedNodesOf("red").at(0);
  EXPECT_THAT(BookedNodesOf("blue"), ElementsAre(node));
  rig.Advance(1s);
  EXPECT_THAT(rig.ShieldPods(), ElementsAre("shield " + node + " nvidia.com/gpu=8"));
}

TEST_F(Bookings, BookedRoomAdmitsNothingThatMayStay) {
  AddNode("a");
  Book("red", 6, 1h, 2h);
  AddPod("small", 2);
  AddPod("large", 1);
  Reserve("plain", 1, 0h, 9h);
  EXPECT_EQ(rig.NodeOf("small"), "a");
  EXPECT_THAT(rig.MessageOf("large"), HasSubstr("reserved for other pods"));
  EXPECT_THAT(rig.StatusOf("plain").slots, IsEmpty());

  rig.Delete("plain");
  rig.Delete("red");
  EXPECT_EQ(rig.NodeOf("large"), "a");
}

TEST_F(Bookings, AreNotJudgedAgainWhenAPodBesideThemStarts) {
  AddNode("a");
  Book("red", 6, 1h, 2h);
  AddPod("neighbour", 2, "", "namespace: other");
  RunUntil(1min);
  api::Pod started = rig.pods.at("neighbour");
  started.started = rig.now + 1s;
  rig.engine->Apply(std::make_shared<const api::Pod>(started), rig.now);
  EXPECT_GT(rig.engine->NextDue(), rig.now);
}

TEST_F(Bookings, NoPriorityTakesBookedRoom) {
  AddNode("a");
  rig.Set(MakeObject<api::PriorityClass>("high", "value: 1000"));
  AddPod("lesser", 2);
  Book("red", 6, 1h, 2h);
  AddPod("urgent", 4, "priority: 1000");
  Reserve("plain", 4, 0h, 9h, "priorityClassName: high, preemptionPolicy: PreemptLowerPriority");
  Book("blue", 4, 1h, 2h, "priorityClassName: high, preemptionPolicy: PreemptLowerPriority");
  EXPECT_EQ(Says("blue"), "False NoRoom");
  RunUntil(90min);
  EXPECT_THAT(rig.Victims(), IsEmpty());
  EXPECT_EQ(Says("red", "Ready"), "True Held");
}

TEST_F(Bookings, AHoldThatEvictsInTimeMayUseBookedRoom) {
  AddNode("a");
  Book("red", 8, 2h, 3h);
  Reserve("plain", 8, 0h, 2h, "atEnd: Evict");
  EXPECT_EQ(Says("plain", "Ready"), "True Held");

  Reserve("plain", 8, 0h, 150min, "atEnd: Evict");
  EXPECT_EQ(Says("plain", api::kEditRefused), "True NoRoom");
  EXPECT_EQ(rig.StatusOf("plain").ends_at, kMonday + 2h);
  RunUntil(2h);
  EXPECT_EQ(rig.StatusOf("plain").phase, api::Reservation::Phase::kExpired);
  EXPECT_EQ(Says("red", "Ready"), "True Held");
}

TEST_F(Bookings, AnOwnerTopsUpFromWhatIsBookedOnlyAfterItsEnd) {
  AddNode("a");
  Book("red", 4, 0h, 1h);
  Book("blue", 8, 1h, 2h);
  AddOwner("large", "red", 8);
  EXPECT_EQ(rig.ClaimOf("large"), "red");
  RunUntil(1h);
  EXPECT_EQ(Says("blue", "Ready"), "True Held");
}

TEST_F(Bookings, AYesWaitsUntilItIsStoredAndShielded) {
  AddNode("a");
  rig.hold_shield_pods = true;
  Book("red", 8, 1h, 2h);
  EXPECT_EQ(Says("red"), "Unknown Shielding");
  rig.hold_shield_pods = false;
  rig.Settle();
  EXPECT_EQ(Says("red"), "True Booked");
}

TEST_F(Bookings, OneThatAnEarlierLeaderStoredLateNeverDisplacesAYes) {
  AddNode("a");
  rig.hold_shield_pods = true;
  Book("older", 8, 1h, 2h);
  api::Reservation late = rig.reservations.at("older");
  rig.hold_shield_pods = false;
  rig.Delete("older");
  Book("told", 8, 1h, 2h);

  rig.reservations["older"] = late;
  rig.Restart();
  EXPECT_EQ(Says("told"), "True Booked");
  EXPECT_EQ(Says("older"), "False NoRoom");
}

TEST_F(Bookings, FreedRoomGoesByPriorityAndThenAgeAndBeforeAnyPod) {
  AddNode("a");
  rig.Set(MakeObject<api::PriorityClass>("high", "value: 1000"));
  Book("first", 8, 1h, 2h);
  Book("old", 4, 1h, 2h);
  Book("young", 4, 1h, 2h);
  Book("important", 4, 1h, 2h, "priorityClassName: high");
  AddPod("waiting", 4);
  rig.Delete("first");
  EXPECT_EQ(Says("important"), "True Booked");
  EXPECT_EQ(Says("old"), "True Booked");
  EXPECT_EQ(Says("young"), "False NoRoom");
  EXPECT_EQ(rig.NodeOf("waiting"), "");
}

TEST_F(Bookings, ARefusedOneHoldsNothingAndAsksForNodesOnlyFromItsLeadTime) {
  AddNode("a");
  Book("red", 8, 2h, 3h, "count: 2, leadTime: 30m");
  RunUntil(89min);
  EXPECT_THAT(rig.ShieldPods(), IsEmpty());
  RunUntil(91min);
  EXPECT_THAT(rig.ShieldPods(),
              ElementsAre("pending - nvidia.com/gpu=8", "pending - nvidia.com/gpu=8"));
  AddNode("b");
  EXPECT_EQ(Says("red"), "True Booked");
  rig.Advance(1s);
  EXPECT_THAT(rig.ShieldPods(),
              ElementsAre("shield a nvidia.com/gpu=8", "shield b nvidia.com/gpu=8"));
}

TEST_F(Bookings, KeepBlocksLaterWindowsAndIsNamedAsTheCause) {
  AddNode("a");
  Reserve("monday", 8, 8h, 20h, "firm: true");
  Book("tuesday", 8, 32h, 44h);
  EXPECT_THAT(MessageOf("tuesday"), HasSubstr("An earlier Reservation has atEnd: Keep"));
  EXPECT_EQ(rig.StatusOf("tuesday").earliest_start, std::nullopt);

  rig.Delete("monday");
  Reserve("monday", 8, 8h, 20h, "firm: true");
  EXPECT_EQ(Says("tuesday"), "True Booked");
  EXPECT_THAT(MessageOf("monday"), HasSubstr("atEnd: Evict would fit"));
  EXPECT_EQ(rig.StatusOf("monday").earliest_start, kMonday + 44h);
}

TEST_F(Bookings, ASlotLeavesANodeThatIsDeletedCordonedOrRelabelled) {
  const std::string in_pool = "metadata: {labels: {pool: gpu}}";
  for (const char* node : {"a", "b", "c", "d", "taken", "closed"}) AddNode(node, in_pool);
  AddNode("closed", in_pool + ", spec: {unschedulable: true}");
  Book("other", 8, 110min, 3h, "placement: {nodeName: taken}");
  Book("red", 8, 1h, 2h, "placement: {nodeSelector: {pool: gpu}}");

  std::set<std::string> visited;
  const auto node = [&] { return *visited.insert(BookedNodesOf("red").at(0)).first; };
  rig.Delete(node());
  AddNode(node(), in_pool + ", spec: {unschedulable: true}");
  AddNode(node());
  EXPECT_EQ(Says("red"), "True Booked");
  rig.Delete(node());
  EXPECT_THAT(visited, ElementsAre("a", "b", "c", "d"));
  EXPECT_EQ(Says("red"), "False NoRoom");
  EXPECT_EQ(Says("other"), "True Booked");
}

TEST_F(Bookings, LosingOneNodeMovesNoOtherSlot) {
  for (const char* node : {"a", "b", "c"}) AddNode(node);
  Book("red", 8, 1h, 2h, "count: 3");
  for (const char* node : {"d", "e", "f"}) AddNode(node);
  rig.Delete("b");
  EXPECT_THAT(BookedNodesOf("red"), UnorderedElementsAre("a", "c", ::testing::Ge("d")));
}

TEST_F(Bookings, AnOpenWindowThatLosesANodeKeepsTheRestAndRecovers) {
  AddNode("a");
  AddNode("b");
  Book("red", 8, 1h, 2h, "count: 2");
  RunUntil(70min);
  rig.Delete("b");
  EXPECT_EQ(Says("red"), "False NoRoom");
  EXPECT_EQ(rig.StatusOf("red").held, 1);
  AddNode("c");
  EXPECT_EQ(Says("red"), "True Booked");
  EXPECT_EQ(Says("red", "Ready"), "True Held");
}

TEST_F(Bookings, OneWithPodsOnARelabelledNodeIsExtendedUpToTheNextThere) {
  const std::string in_pool = "placement: {nodeSelector: {pool: gpu}}";
  AddNode("a", "metadata: {labels: {pool: gpu}}");
  Book("red", 8, 0h, 1h, in_pool);
  Book("blue", 8, 2h, 3h);
  AddOwner("worker", "red", 8);
  AddNode("a");

  Book("red", 8, 0h, 2h, in_pool);
  EXPECT_EQ(EndOf("worker"), At(2h));
  Book("red", 8, 0h, 150min, in_pool);
  EXPECT_EQ(Says("red", api::kEditRefused), "True NoRoom");
}

TEST_F(Bookings, CountOnADeadlineUntilThatIsRaised) {
  AddNode("a");
  const auto set_job = [&](int generation, std::string_view limit) {
    api::Job job = MakeObject<api::Job>(
        "train", fmt::format("spec: {{{}}}, status: {{startTime: '{}'}}", limit, At(0s)));
    job.meta.generation = generation;
    rig.Set(job);
  };
  set_job(1, "activeDeadlineSeconds: 3000");
  AddPod("trainer", 8, "",
         "ownerReferences: [{kind: Job, name: train, uid: train, controller: true}]");
  Book("early", 8, 30min, 1h);
  EXPECT_EQ(rig.StatusOf("early").earliest_start, kMonday + 3000s + 30s + 10s);
  rig.Delete("early");
  Book("red", 8, 1h, 2h);
  EXPECT_EQ(Says("red"), "True Booked");
  EXPECT_THAT(rig.ShieldPods(), ElementsAre("marker a nvidia.com/gpu=8"));

  set_job(2, "activeDeadlineSeconds: 4000");
  EXPECT_EQ(Says("red"), "False NoRoom");
  set_job(3, "activeDeadlineSeconds: 3000");
  rig.Advance(2s);
  EXPECT_EQ(Says("red"), "True Booked");

  // The Job's controller is down.
  RunUntil(3000s + 40s + 1min);
  EXPECT_EQ(Says("red"), "False NoRoom");
  EXPECT_THAT(rig.evicted, IsEmpty());
}

TEST_F(Bookings, PreemptOnlyInTimeForTheirStart) {
  AddNode("a");
  rig.Set(MakeObject<api::PriorityClass>("high", "value: 1000"));
  AddPod("least", 4, "priority: 1, terminationGracePeriodSeconds: 120");
  AddPod("lesser", 4, "priority: 2");
  Book("red", 4, 1h, 2h, "priorityClassName: high, preemptionPolicy: PreemptLowerPriority");
  EXPECT_EQ(Says("red"), "True Booked");
  RunUntil(1h - 131s);
  EXPECT_THAT(rig.Victims(), IsEmpty());
  RunUntil(1h - 130s);
  EXPECT_THAT(rig.Victims(), ElementsAre("least"));
  RunUntil(1h);
  EXPECT_EQ(Says("red", "Ready"), "True Held");
}

TEST_F(Bookings, PreemptNoPodOfAnotherWindow) {
  AddNode("a");
  rig.Set(MakeObject<api::PriorityClass>("high", "value: 1000"));
  Book("red", 8, 0h, 2h);
  AddOwner("worker", "red", 8);
  Book("blue", 8, 1h, 2h, "priorityClassName: high, preemptionPolicy: PreemptLowerPriority");
  Reserve("plain", 8, 0h, 2h, "priorityClassName: high, preemptionPolicy: PreemptLowerPriority");
  RunUntil(90min);
  EXPECT_EQ(Says("blue"), "False NoRoom");
  EXPECT_THAT(rig.Victims(), IsEmpty());
}

TEST_F(Bookings, AnEditThatDoesNotFitKeepsWhatWasBooked) {
  AddNode("a");
  Book("red", 4, 1h, 2h);
  Book("blue", 4, 1h, 3h);
  Book("red", 8, 1h, 2h);
  rig.Restart();
  EXPECT_EQ(Says("red"), "True Booked");
  EXPECT_EQ(Says("red", api::kEditRefused), "True NoRoom");
  EXPECT_EQ(rig.StatusOf("red").earliest_start, kMonday + 3h);
  RunUntil(1h);
  EXPECT_EQ(rig.StatusOf("red").slots.at(0).size["nvidia.com/gpu"], 4);

  rig.Delete("blue");
  EXPECT_EQ(Says("red", api::kEditRefused), "absent");
  EXPECT_EQ(rig.StatusOf("red").slots.at(0).size["nvidia.com/gpu"], 8);
}

TEST_F(Bookings, AnOpenOneIsExtendedUpToTheNext) {
  for (const std::string reuse : {"reuse: Once", "reuse: Pool"}) {
    SCOPED_TRACE(reuse);
    for (const char* name : {"red", "blue", "worker"}) rig.Delete(name);
    rig.now = kMonday;
    AddNode("a");
    Book("red", 8, 0h, 1h, reuse);
    Book("blue", 8, 2h, 3h);
    AddOwner("worker", "red", 8);
    EXPECT_EQ(EndOf("worker"), At(1h));

    Book("red", 8, 0h, 2h, reuse);
    EXPECT_EQ(EndOf("worker"), At(2h));
    Book("red", 8, 0h, 150min, reuse);
    rig.Restart();
    EXPECT_EQ(Says("red", api::kEditRefused), "True NoRoom");
    EXPECT_EQ(EndOf("worker"), At(2h));
    RunUntil(2h);
    EXPECT_EQ(rig.evicted.extract("worker").mapped(), kMonday + 2h - 40s);
    EXPECT_EQ(Says("blue", "Ready"), "True Held");
  }
}

TEST_F(Bookings, QuotaAndPolicyApplyToTheWindow) {
  for (const char* node : {"a", "b", "c"}) AddNode(node);
  rig.Set(MakeObject<api::ResourceQuota>("gpus", "spec: {hard: {requests.nvidia.com/gpu: 8}}"));
  Book("red", 8, 1h, 2h);
  Book("blue", 8, 2h, 3h);
  Book("green", 8, 1h, 2h);
  EXPECT_EQ(Says("blue"), "True Booked");
  EXPECT_EQ(Says("green"), "False QuotaLimit");
  EXPECT_EQ(rig.StatusOf("green").earliest_start, kMonday + 3h);

  rig.Set(MakeObject<api::Namespace>("shop", ""));
  rig.Set(MakeObject<api::ReservationPolicy>(
      "all", "spec: {maxLifetime: 1h, maxHeld: {nvidia.com/gpu: 12}}"));
  Book("long", 4, 5h, 7h);
  Book("small", 4, 1h, 2h);
  rig.Advance(2s);
  EXPECT_EQ(Says("long"), "False PolicyLimit");
  EXPECT_EQ(Says("green"), "False PolicyLimit");
  EXPECT_EQ(Says("small"), "True Booked");
}

TEST_F(Bookings, OtherPodsThatFillTheQuotaTakeTheYesBackButOwnersDoNot) {
  AddNode("a");
  AddNode("b");
  rig.Set(MakeObject<api::ResourceQuota>("gpus", "spec: {hard: {requests.nvidia.com/gpu: 8}}"));
  Book("red", 8, 1h, 2h, "reuse: Pool");
  AddPod("stranger", 4);
  rig.Advance(1s);
  EXPECT_EQ(Says("red"), "False QuotaLimit");
  rig.Delete("stranger");
  rig.Advance(2s);
  EXPECT_EQ(Says("red"), "True Booked");

  RunUntil(1h);
  AddOwner("worker", "red", 8);
  rig.Advance(1s);
  EXPECT_EQ(rig.ClaimOf("worker"), "red");
  EXPECT_EQ(Says("red"), "True Booked");
}

TEST_F(Bookings, WindowsThatShareNoNodeCannotKeepMoreThanTheQuotaFromOthers) {
  AddNode("a");
  AddNode("b");
  rig.Set(MakeObject<api::ResourceQuota>("gpus", "spec: {hard: {requests.nvidia.com/gpu: 8}}"));
  Book("red", 8, 100h, 101h, "placement: {nodeName: a}");
  Book("blue", 8, 200h, 201h, "placement: {nodeName: b}");
  EXPECT_EQ(Says("blue"), "False QuotaLimit");
  EXPECT_EQ(rig.StatusOf("blue").earliest_start, std::nullopt);

  api::Reservation foreign = rig.reservations.at("blue");
  foreign.meta = {.ns = "lab", .name = "foreign", .uid = "foreign", .generation = 1};
  foreign.status = {};
  foreign.spec.start_at = kMonday + 199h;
  foreign.spec.expires_at = kMonday + 200h;
  rig.Set(foreign);
  rig.Advance(2s);
  EXPECT_EQ(Says("blue"), "True Booked");
}

TEST_F(Bookings, TheirOwnNamespacesBorrowersDoNotUseUpTheirQuota) {
  AddNode("a");
  rig.Set(MakeObject<api::ResourceQuota>("gpus", "spec: {hard: {requests.nvidia.com/gpu: 8}}"));
  Book("red", 8, 24h, 26h, "lend: {}");
  AddBorrower("guest", 1);
  EXPECT_EQ(rig.NodeOf("guest"), "a");
  EXPECT_EQ(Says("red"), "True Booked");
}

TEST_F(Bookings, GiveWayToAPodThatBypassedEverySchedulerOnlyOnceItRuns) {
  AddNode("a");
  Book("red", 8, 1h, 2h);
  AddPod("intruder", 1, "nodeName: a");
  RunUntil(1min);
  EXPECT_EQ(Says("red"), "True Booked");
  api::Pod running = rig.pods.at("intruder");
  running.started = rig.now;
  rig.Set(running);
  RunUntil(62s);
  EXPECT_EQ(Says("red"), "False NoRoom");
}

TEST_F(Bookings, NoPoolAdoptsAPodThatTheyCountOnToLeave) {
  AddNode("a");
  AddNode("b");
  api::Pod timed =
      MakePod("timed", Gpus(8), "metadata: {labels: {team: red}}, spec: {nodeName: b}");
  timed.started = rig.now;
  timed.deadline = kMonday + 30min;
  rig.Set(timed);
  Book("red", 8, 0h, 1h);
  Book("blue", 8, 1h, 2h, "count: 2");
  AddOwner("worker", "red", 8);
  rig.Set(MakeReservation(
      "keep", Gpus(8), "owners: [{selector: {matchLabels: {team: red}}}], adopt: true, count: 2"));
  RunUntil(30min);
  rig.Delete("timed");
  RunUntil(1h);
  EXPECT_EQ(Says("blue", "Ready"), "True Held");
}

TEST_F(Bookings, NoPoolAdoptsAPodThatTheyWillPreempt) {
  AddNode("a");
  rig.Set(MakeObject<api::PriorityClass>("high", "value: 1000"));
  AddOwner("worker", "red", 8);
  Book("blue", 8, 1h, 2h, "priorityClassName: high, preemptionPolicy: PreemptLowerPriority");
  rig.Set(MakeReservation("keep", Gpus(8),
                          "owners: [{selector: {matchLabels: {team: red}}}], adopt: true"));
  RunUntil(1h);
  EXPECT_EQ(Says("blue", "Ready"), "True Held");
}

TEST_F(Bookings, OneThatIsOnlyAQuestionBuysNoNode) {
  Book("red", 8, 0h, 2h);
  RunUntil(9s);
  EXPECT_THAT(rig.ShieldPods(), IsEmpty());
  RunUntil(11s);
  EXPECT_THAT(rig.ShieldPods(), ElementsAre("pending - nvidia.com/gpu=8"));
}

using Overbooked = CalendarTest;

TEST_F(Overbooked, IsTheLaterOfTwoForTheSameRoom) {
  AddNode("a");
  Reserve("red", 8, 8h, 20h);
  Reserve("blue", 8, 12h, 22h);
  Reserve("green", 8, 22h, 23h);
  RunUntil(2s);
  EXPECT_EQ(Says("red", api::kOverbooked), "absent");
  EXPECT_EQ(Says("blue", api::kOverbooked), "True Overbooked");
  EXPECT_EQ(Says("green", api::kOverbooked), "absent");
  AddNode("b");
  RunUntil(4s);
  EXPECT_EQ(Says("blue", api::kOverbooked), "absent");
}

TEST_F(Overbooked, IsNotOneThatOnlyPodsOrItsSizeKeepOut) {
  AddNode("a");
  AddPod("busy", 8);
  Reserve("red", 8, 8h, 20h);
  Reserve("huge", 9, 8h, 20h);
  Reserve("blue", 8, 8h, 20h);
  RunUntil(2s);
  EXPECT_EQ(Says("red", api::kOverbooked), "absent");
  EXPECT_EQ(Says("huge", api::kOverbooked), "absent");
  EXPECT_EQ(Says("blue", api::kOverbooked), "True Overbooked");
}

TEST_F(Overbooked, IsOneWhosePodsCouldStayIntoALaterBooking) {
  AddNode("a");
  Reserve("keeps", 8, 1h, 2h);
  Reserve("evicts", 8, 2h, 3h, "atEnd: Evict");
  Book("red", 8, 5h, 6h);
  RunUntil(2s);
  EXPECT_EQ(Says("keeps", api::kOverbooked), "True Overbooked");
  EXPECT_EQ(Says("evicts", api::kOverbooked), "absent");
}

}  // namespace
}  // namespace berth::scheduler::testing
