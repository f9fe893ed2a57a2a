// Who may claim a slot, and what a claim does.

#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

constexpr std::string_view kRequire = "metadata: {annotations: {berth.dev/claim: Require}}";

class Claiming : public ::testing::Test, public Rig {
 protected:
  Claiming() { Set(MakeNode("a", "cpu: 4, memory: 8Gi")); }

  void Launch(std::string_view resources, std::string_view spec = "") {
    Set(MakeReservation("launch", resources, spec));
  }
};

TEST_F(Claiming, AStrangerIsKeptOutAndToldWhyAndTheOwnerGetsIn) {
  Launch("cpu: 3");
  Set(MakePod("stranger", "cpu: 2"));
  EXPECT_THAT(MessageOf("stranger"), HasSubstr("1 node(s) had cpu reserved for other pods"));
  Set(MakeOwner("web", "cpu: 3"));
  EXPECT_EQ(ClaimOf("web"), "launch");
  EXPECT_EQ(StatusOf("launch").phase, api::Reservation::Phase::kClaimed);
  EXPECT_EQ(StatusOf("launch").slots.at(0).pod_name, "web");
}

TEST_F(Claiming, AnOwnerTakesItsSlotThoughAnEmptyNodeScoresHigher) {
  Launch("cpu: 3");
  Set(MakeNode("roomy", "cpu: 64, memory: 128Gi"));
  Set(MakeOwner("web", "cpu: 3"));
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Claiming, OnePodEndsAOnceSlotAndTheRestOfItIsFreed) {
  Launch("cpu: 4");
  Set(MakePod("stranger", "cpu: 3"));
  Set(MakeOwner("web", "cpu: 1"));
  EXPECT_EQ(NodeOf("stranger"), "a");
}

TEST_F(Claiming, ASpentSlotNeverReopens) {
  Launch("cpu: 2", "count: 2");
  Set(MakeOwner("web", "cpu: 2"));
  Delete("web");
  Restart();
  EXPECT_EQ(StatusOf("launch").claimed, 1);
  EXPECT_EQ(Used("a"), 2000);
}

TEST_F(Claiming, APoolIsSharedAndGivenBack) {
  Launch("cpu: 3", "reuse: Pool");
  for (const char* name : {"one", "two", "three", "four"}) Set(MakeOwner(name, "cpu: 1", kRequire));
  EXPECT_EQ(StatusOf("launch").usage.at(0).claimed["cpu"], 3000);
  EXPECT_EQ(NodeOf("four"), "");
  Delete("one");
  EXPECT_EQ(ClaimOf("four"), "launch");
  for (const char* name : {"two", "three", "four"}) Delete(name);
  EXPECT_EQ(StatusOf("launch").usage.at(0).pods, 0);
  EXPECT_EQ(Used("a"), 3000);
}

TEST_F(Claiming, AnOwnerTopsUpFromTheNode) {
  Launch("cpu: 3");
  Set(MakeOwner("web", "cpu: 4, memory: 4Gi"));
  EXPECT_EQ(ClaimOf("web"), "launch");
}

TEST_F(Claiming, AnOwnerNeverTopsUpFromAnotherReservation) {
  Launch("cpu: 2");
  Set(MakeReservation("second", "cpu: 2"));
  Set(MakeOwner("web", "cpu: 4"));
  EXPECT_THAT(MessageOf("web"), HasSubstr("owns free slots on 1 node(s), but fits none"));
}

TEST_F(Claiming, ASmallPodSparesALargeSlot) {
  Launch("cpu: 3");
  Set(MakeNode("b", "cpu: 1"));
  Set(MakeReservation("small", "cpu: 1", "placement: {nodeName: b}"));
  Set(MakeOwner("web", "cpu: 1"));
  EXPECT_EQ(ClaimOf("web"), "small");
}

TEST_F(Claiming, EveryOtherFilterStillApplies) {
  Launch("cpu: 3");
  Set(MakeNode("ssd", "cpu: 4", "metadata: {labels: {disk: ssd}}"));
  Set(MakeOwner("web", "cpu: 3", "spec: {nodeSelector: {disk: ssd}}"));
  EXPECT_EQ(NodeOf("web"), "ssd");
  EXPECT_EQ(StatusOf("launch").held, 1);
}

TEST_F(Claiming, RequireWaitsForASlotAndNeverLeavesThemAlone) {
  Set(MakeOwner("patient", "cpu: 1", kRequire));
  EXPECT_THAT(MessageOf("patient"), HasSubstr("no Reservation has a free slot"));
  Launch("cpu: 1", "count: 2");
  EXPECT_EQ(ClaimOf("patient"), "launch");

  Set(MakeOwner("aloof", "cpu: 1", "metadata: {annotations: {berth.dev/claim: Never}}"));
  EXPECT_EQ(NodeOf("aloof") + ClaimOf("aloof"), "a");
}

TEST_F(Claiming, AMisspeltPolicyIsNotGuessed) {
  Set(MakeOwner("web", "cpu: 1", "metadata: {annotations: {berth.dev/claim: required}}"));
  EXPECT_THAT(MessageOf("web"), HasSubstr(R"(did you mean "Require"?)"));
}

TEST_F(Claiming, OnlyPodsOfItsNamespaceOwnIt) {
  Launch("cpu: 4");
  Set(MakeOwner("web", "cpu: 1", "metadata: {namespace: other}"));
  EXPECT_EQ(NodeOf("web"), "");
}

TEST_F(Claiming, APlaceholderOwnerMatchesByAnnotation) {
  Launch("cpu: 4", "owners: [{placeholder: db}]");
  Set(MakePod("db", "cpu: 1", "metadata: {annotations: {berth.dev/placeholder: db}}"));
  EXPECT_EQ(ClaimOf("db"), "launch");
}

TEST_F(Claiming, ADeploymentsPodWaitsForItsReplicaSetToBeSeen) {
  Launch("cpu: 1", "owners: [{controller: {kind: Deployment, name: web}}]");
  Set(MakePod(
      "web", "cpu: 1",
      "metadata: {ownerReferences: [{kind: ReplicaSet, name: x, uid: rs, controller: true}]}"));
  EXPECT_EQ(NodeOf("web"), "");
  Set(api::ReplicaSet{
      {.ns = "shop", .name = "x", .uid = "rs", .controller = {{"Deployment", "web"}}}});
  Advance(1s);
  EXPECT_EQ(ClaimOf("web"), "launch");
}

TEST_F(Claiming, ACopiedClaimDoesNotCount) {
  Launch("cpu: 2", "reuse: Pool");
  Set(MakePod("copy", "cpu: 2", "metadata: {annotations: {berth.dev/claimed: launch/launch/0}}"));
  EXPECT_EQ(NodeOf("copy") + ClaimOf("copy"), "a");
  EXPECT_EQ(Used("a"), 4000);
}

TEST_F(Claiming, TheClaimIsStoredBeforeTheBindingIsSent) {
  Launch("cpu: 4");
  hold_writes = hold_binds = true;
  Set(MakeOwner("web", "cpu: 4"));
  EXPECT_TRUE(binds.empty());
  hold_writes = false;
  Settle();
  EXPECT_EQ(binds.size(), 1);
  EXPECT_EQ(StatusOf("launch").slots.at(0).pod_uid, "web");
}

TEST_F(Claiming, AfterAFailoverThePromisedPodGetsTheSlotAndNoOther) {
  Launch("cpu: 4");
  hold_binds = true;
  Set(MakeOwner("web", "cpu: 4"));
  Set(MakeOwner("another", "cpu: 4", "spec: {priority: 9, preemptionPolicy: Never}"));
  hold_binds = false;
  Restart();
  EXPECT_EQ(ClaimOf("web"), "launch");
  EXPECT_EQ(NodeOf("another"), "");
}

TEST_F(Claiming, AFailedBindingGivesTheSlotBack) {
  Launch("cpu: 4");
  hold_binds = true;
  Set(MakeOwner("first", "cpu: 4"));
  Delete("first");
  hold_binds = false;
  Set(MakeOwner("second", "cpu: 4"));
  EXPECT_EQ(ClaimOf("second"), "launch");
}

TEST_F(Claiming, AnotherLeadersClaimWinsOverOursThatWasNotStored) {
  Launch("cpu: 4");
  hold_writes = true;
  Set(MakeOwner("ours", "cpu: 4"));
  Set(MakeOwner("theirs", "cpu: 4"));
  api::Reservation::Slot& stored = reservations.at("launch").status.slots.at(0);
  stored.pod_name = stored.pod_uid = "theirs";
  Launch("cpu: 4");
  hold_writes = false;
  Advance(10s);
  EXPECT_EQ(ClaimOf("theirs"), "launch");
  EXPECT_EQ(NodeOf("ours"), "");
}

TEST_F(Claiming, APoolOfDevicesKeepsEvenOneFromAStrangerWhateverItsLabelsSay) {
  Set(MakeNode("gpu", "nvidia.com/gpu: 8"));
  Launch("nvidia.com/gpu: 8", "reuse: Pool");
  Set(MakePod("stranger", "nvidia.com/gpu: 1",
              "metadata: {labels: {scheduling.koordinator.sh/reservation-ignored: 'true'}}"));
  Set(MakeOwner("web", "nvidia.com/gpu: 1"));
  EXPECT_EQ(NodeOf("stranger"), "");
  EXPECT_EQ(StatusOf("launch").usage.at(0).claimed["nvidia.com/gpu"], 1);
}

TEST_F(Claiming, AClaimWhoseBindingLandedThoughItFailedCountsOnceAndIsGivenBack) {
  Launch("cpu: 4", "reuse: Pool");
  hold_binds = true;
  Set(MakeOwner("web", "cpu: 2"));
  const Bind bind = binds.front();
  FailBind();
  Set(MakeOwner("web", "cpu: 2",
                fmt::format("spec: {{nodeName: a}}, metadata: {{annotations: {{{}: {}}}}}",
                            api::kClaimedKey, bind.annotations.begin()->second)));
  EXPECT_EQ(StatusOf("launch").usage.at(0).claimed["cpu"], 2000);
  Delete("web");
  EXPECT_EQ(StatusOf("launch").usage.at(0).pods, 0);
  EXPECT_EQ(Used("a"), 4000);
}

TEST_F(Claiming, APoolsStatusCatchesUpWithPodsThatWentWhileBerthWasDown) {
  Launch("cpu: 4", "reuse: Pool");
  Set(MakeOwner("web", "cpu: 2"));
  pods.erase("web");
  Restart();
  EXPECT_EQ(StatusOf("launch").claimed, 0);
  EXPECT_EQ(StatusOf("launch").usage.at(0), api::Reservation::SlotUsage());
}

TEST_F(Claiming, AClaimedReservationDoesNotExpireAfterwardsNorCountBesideItsPod) {
  Launch("cpu: 2", "ttl: 60s");
  Set(MakeOwner("web", "cpu: 2"));
  Set(MakePod("stranger", "cpu: 2"));
  EXPECT_EQ(NodeOf("stranger"), "a");
  Advance(120s);
  EXPECT_EQ(StatusOf("launch").phase, api::Reservation::Phase::kClaimed);
}

TEST_F(Claiming, APodThatBothFinishesAndGoesLeavesNothingInEitherOrder) {
  Launch("cpu: 4", "reuse: Pool");
  for (const bool finishes_first : {true, false}) {
    Set(MakeOwner("web", "cpu: 2"));
    api::Pod finished = pods.at("web");
    finished.finished = true;
    if (!finishes_first) Delete("web");
    Set(finished);
    Delete("web");
    EXPECT_EQ(engine->cluster().ledger.pod_count(), 0);
    EXPECT_EQ(Used("a"), 4000);
  }
}

// A slot has no labels, so to topology spread a Pool is just the pods that are in it.
TEST_F(Claiming, APoolThatItsPodHasLeftIsRoomAndNotAPodToSpreadFrom) {
  Launch("cpu: 3", "reuse: Pool");
  Set(MakeNode("b", "cpu: 4"));
  const api::Pod spreading = MakeOwner(
      "next", "cpu: 1",
      "spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, "
      "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]}");
  Set(MakeOwner("web", "cpu: 1"));
  EXPECT_THAT(Evaluate(*engine, spreading)->feasible, ::testing::ElementsAre("b"));
  Delete("web");
  Set(spreading);
  EXPECT_EQ(ClaimOf("next"), "launch");
}

TEST_F(Claiming, APodIsNotBoundToANodeThatFilledUpWhileItsClaimWasBeingStored) {
  Launch("cpu: 4");
  hold_writes = true;
  Set(MakeOwner("web", "cpu: 4"));
  Set(MakePod("intruder", "cpu: 1", "spec: {schedulerName: other, nodeName: a}"));
  hold_writes = false;
  Settle();
  EXPECT_EQ(NodeOf("web"), "");
  EXPECT_THAT(MessageOf("web"), HasSubstr("node a ran out of room"));
}

TEST_F(Claiming, APodThatIsDisownedWhileItsClaimIsBeingStoredGetsNoSlot) {
  Launch("cpu: 4");
  hold_writes = true;
  Set(MakeOwner("web", "cpu: 4"));
  Launch("cpu: 4", "owners: [{pod: db}]");
  hold_writes = false;
  Settle();
  EXPECT_EQ(NodeOf("web"), "");
  EXPECT_EQ(StatusOf("launch").slots.at(0).pod_uid, "");
}

TEST_F(Claiming, APodThatLosesItsLabelWhileItsClaimIsBeingStoredGetsNoSlot) {
  Launch("cpu: 4");
  hold_writes = true;
  Set(MakeOwner("web", "cpu: 4"));
  Set(MakePod("web", "cpu: 4"));
  hold_writes = false;
  Settle();
  EXPECT_EQ(NodeOf("web"), "");
}

TEST_F(Claiming, AnEarlierLeadersPromiseOutlastsOurFailedBindingAsTheirsMayLand) {
  Launch("cpu: 4");
  hold_binds = true;
  Set(MakeOwner("web", "cpu: 4"));
  Set(MakeOwner("another", "cpu: 4"));
  Restart();
  FailBind();
  Settle();
  EXPECT_EQ(StatusOf("launch").slots.at(0).pod_uid, "web");
}

TEST_F(Claiming, AnEarlierLeadersPromiseIsKeptOnlyOnceTheirLastWriteCannotUndoIt) {
  Launch("cpu: 4");
  hold_binds = true;
  Set(MakeOwner("web", "cpu: 4"));
  hold_writes = true;
  Restart();
  EXPECT_TRUE(binds.empty());
  hold_writes = false;
  Settle();
  EXPECT_EQ(binds.size(), 1);
}

TEST_F(Claiming, APromisedSlotThatAPodNoLongerFitsDoesNotKeepItFromOneThatItDoes) {
  Launch("cpu: 1");
  hold_binds = true;
  Set(MakeOwner("web", "cpu: 3"));
  Set(MakeReservation("large", "cpu: 3"));
  hold_binds = false;
  Restart();
  EXPECT_EQ(ClaimOf("web"), "large");
  EXPECT_EQ(StatusOf("launch").held, 1);
}

TEST_F(Claiming, EverySlotThatEarlierLeadersPromisedAPodIsSettledWhenItGoes) {
  Set(MakeNode("b", "cpu: 4"));
  Set(MakeOwner("web", "cpu: 9"));
  Launch("cpu: 4", "count: 2");
  for (auto& slot : reservations.at("launch").status.slots) slot.pod_name = slot.pod_uid = "web";
  api::Reservation other = reservations.at("launch");
  other.meta.name = other.meta.uid = "other";
  other.status.slots.erase(other.status.slots.begin());
  reservations.at("launch").status.slots.pop_back();
  reservations["other"] = other;
  Restart();
  Delete("web");
  EXPECT_EQ(StatusOf("launch").claimed + StatusOf("other").claimed, 2);
}

TEST_F(Claiming, APodThatIsNominatedToTheNodeKeepsNoOwnerFromItsSlot) {
  Launch("cpu: 4");
  Set(MakePod("nominee", "cpu: 1", "spec: {schedulerName: other}, status: {nominatedNodeName: a}"));
  Set(MakeOwner("web", "cpu: 4"));
  EXPECT_EQ(ClaimOf("web"), "launch");
}

TEST_F(Claiming, AnOwnerThatPreemptsInAPoolKeepsLesserOwnersFromTheRoomThatFrees) {
  Launch("cpu: 4", "reuse: Pool");
  for (const char* name : {"one", "two"}) Set(MakeOwner(name, "cpu: 2"));
  Set(MakeOwner("urgent", "cpu: 4", "spec: {priority: 9}"));
  Delete("one");
  Set(MakeOwner("three", "cpu: 2"));
  EXPECT_EQ(NodeOf("three"), "");
}

TEST_F(Claiming, AVictimThatWasOnlyTurnedBackIsNotWaitedFor) {
  Set(MakePod("running", "cpu: 1"));
  hold_writes = true;
  Launch("cpu: 3", "reuse: Pool");
  Set(MakeOwner("waiting", "cpu: 2"));
  Set(MakeOwner("urgent", "cpu: 4", "spec: {priority: 9}"));
  const Nomination* nomination = engine->cluster().nominations.Find("urgent");
  ASSERT_NE(nomination, nullptr);
  EXPECT_THAT(nomination->victims, ::testing::ElementsAre("running"));
}

TEST_F(Claiming, AFailoverServesNoMorePodsThanCountThoughThePromisedSlotsNodeCloses) {
  Rig rig;
  rig.Set(MakeNode("a", "cpu: 2"));
  rig.Set(MakeReservation("launch", "cpu: 2"));
  rig.hold_binds = true;
  rig.Set(MakeOwner("first", "cpu: 2", "spec: {nodeSelector: {kubernetes.io/hostname: a}}"));
  const Bind late = rig.binds.at(0);
  rig.nodes.at("a").unschedulable = true;
  rig.Restart();
  rig.hold_binds = false;
  rig.Set(MakeNode("b", "cpu: 2"));
  rig.Set(MakeOwner("second", "cpu: 2"));

  api::Pod first = rig.pods.at("first");
  first.node_name = late.node;
  first.meta.annotations = late.annotations;
  rig.Set(first);
  EXPECT_EQ(rig.ClaimOf("first"), "launch");
  EXPECT_EQ(rig.ClaimOf("second"), "");
  EXPECT_EQ(rig.StatusOf("launch").claimed, 1);
}

TEST(ManySlots, TheirClaimsShareAWriteAndEachOwnerStillGetsItsOwn) {
  Rig rig;
  for (const char* node : {"a", "b"}) rig.Set(MakeNode(node, "cpu: 100"));
  rig.Set(MakeReservation("launch", "cpu: 1", "count: 200"));
  const auto version = [&] {
    return std::stoi(rig.reservations.at("launch").meta.resource_version);
  };
  const int before = version();
  for (int i = 0; i < 200; ++i) rig.Set(MakeOwner(fmt::format("web-{}", i), "cpu: 1"));
  rig.RunUntil(rig.now + std::chrono::milliseconds(100));

  EXPECT_LT(version() - before, 10);
  EXPECT_EQ(rig.StatusOf("launch").phase, api::Reservation::Phase::kClaimed);
  std::set<std::string> claims;
  for (const auto& [name, pod] : rig.pods)
    claims.emplace(api::Get(pod.meta.annotations, api::kClaimedKey));
  EXPECT_EQ(claims.size(), 200);
}

}  // namespace
}  // namespace berth::scheduler::testing
