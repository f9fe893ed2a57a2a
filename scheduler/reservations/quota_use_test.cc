// Holds count against ResourceQuotas.

#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class UnderQuota : public ::testing::Test, public Rig {
 protected:
  UnderQuota() : Rig(/*shields=*/true) {
    Set(MakeNode("a", "cpu: 16"));
    Set(MakeObject<api::Namespace>("shop", ""));
    Set(MakeObject<api::PriorityClass>("high", "value: 9"));
  }

  void Quota(std::string_view hard, std::string_view scopes = "") {
    Set(MakeObject<api::ResourceQuota>("team",
                                       fmt::format("spec: {{hard: {{{}}}, {}}}", hard, scopes)));
  }
  int64_t Held(const std::string& name) {
    Advance(1s);
    return StatusOf(name).held;
  }
  const api::Condition& Ready(const std::string& name) const {
    return *api::FindCondition(StatusOf(name).conditions, "Ready");
  }

  static constexpr std::string_view kOfHighPods =
      "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: "
      "[high]}]}";
};

TEST_F(UnderQuota, AnOwnerWhoseLimitIsAboveItsRequestDoesNotEndItsOwnPool) {
  Quota("requests.cpu: 4, limits.cpu: 4");
  Set(MakeReservation("pool", "cpu: 4", "reuse: Pool"));
  for (const char* name : {"first", "second"}) {
    api::Pod owner = MakeOwner(name, "cpu: 1");
    owner.spec.Edit().limits = {{"cpu", 2000}};
    Set(owner);
    EXPECT_EQ(Held("pool"), 1);
    EXPECT_EQ(ClaimOf(name), "pool");
  }
}

TEST_F(UnderQuota, AQuotaForPreemptiblePodsBuysNoIdleRoomByItself) {
  Set(MakeObject<api::PriorityClass>("low", "value: -9"));
  Quota("requests.cpu: 2",
        "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: "
        "[low, high]}]}");
  Set(MakeReservation("low", "cpu: 1", "count: 5, priorityClassName: low"));
  Set(MakeReservation("high", "cpu: 1", "count: 5, priorityClassName: high"));
  EXPECT_EQ(Held("low"), 2);
  EXPECT_EQ(Held("high"), 5);
}

TEST_F(UnderQuota, SlotsBeyondItAreNotHeldAskForNoNodeAndComeWhenItIsRaised) {
  Quota("requests.cpu: 4");
  Set(MakePod("other", "cpu: 1"));
  Set(MakeReservation("launch", "cpu: 1", "count: 5"));
  EXPECT_EQ(Held("launch"), 3);
  EXPECT_EQ(Ready("launch").reason, "QuotaLimit");
  EXPECT_THAT(Ready("launch").message, HasSubstr("2 of 5 slots are not held: ResourceQuota team"));
  EXPECT_EQ(shield_pods.size(), 3);
  Delete("other");
  EXPECT_EQ(Held("launch"), 4);
  Quota("requests.cpu: 5");
  EXPECT_EQ(Held("launch"), 5);
}

TEST_F(UnderQuota, EveryEntryThatCountsPodsOrTheirResourcesBinds) {
  Set(MakeReservation("launch", "cpu: 1", "count: 8"));
  for (const char* entry : {"cpu", "requests.cpu", "limits.cpu", "pods", "count/pods"}) {
    Quota(fmt::format("{}: 2", entry));
    EXPECT_EQ(Held("launch"), 2) << entry;
    Quota("services: 0, requests.storage: 0, requests.memory: 0");
    EXPECT_EQ(Held("launch"), 8);
  }
}

TEST_F(UnderQuota, ASlotCannotGrowPastIt) {
  Quota("cpu: 4");
  Set(MakeReservation("launch", "cpu: 2"));
  Set(MakeReservation("launch", "cpu: 5"));
  EXPECT_EQ(Ready("launch").reason, "QuotaLimit");
  EXPECT_EQ(Used("a"), 2000);
}

TEST_F(UnderQuota, IdleSlotsGiveWayToOtherPodsTheLowestAndNewestFirst) {
  Quota("cpu: 3");
  for (const char* name : {"old", "new"}) {
    Set(MakeReservation(name, "cpu: 1"));
    Advance(1s);
  }
  Set(MakeReservation("high", "cpu: 1", "priorityClassName: high"));
  Set(MakePod("first", "cpu: 1"));
  EXPECT_EQ(std::tuple(Held("high"), Held("old"), Held("new")), std::tuple(1, 1, 0));
  Set(MakePod("second", "cpu: 1"));
  EXPECT_EQ(std::tuple(Held("high"), Held("old"), Held("new")), std::tuple(1, 0, 0));
}

TEST_F(UnderQuota, AnOwnerAndItsSlotCountOnceWhileItWaitsAndWhileItRuns) {
  Quota("cpu: 4, pods: 2");
  Set(MakeReservation("pool", "cpu: 2", "count: 2, reuse: Pool"));
  slow_shields = true;
  Set(MakeOwner("web", "cpu: 2"));
  Set(MakeOwner("gated", "cpu: 2", "spec: {schedulingGates: [{name: later}]}"));
  EXPECT_EQ(Held("pool"), 2);
  StopShields();
  EXPECT_EQ(ClaimOf("web"), "pool");
  EXPECT_EQ(Held("pool"), 2);
}

TEST_F(UnderQuota, HoldsOnDeleteCountButNotOnTopOfTheirDyingPods) {
  Quota("cpu: 2");
  const std::string asks = "metadata: {annotations: {berth.dev/hold: 87600h}}";
  Set(MakePod("first", "cpu: 2", asks));
  Terminate("first");
  Advance(1s);
  EXPECT_EQ(HoldFor("first")->status.slots.size(), 1);
  Delete("first");
  for (int i = 0; i < 8; ++i) {
    const std::string name = fmt::format("pod-{}", i);
    Set(MakePod(name, "cpu: 2", asks));
    Terminate(name);
    Delete(name);
    Advance(1s);
    EXPECT_EQ(Used("a"), 2000);
  }
}

TEST_F(UnderQuota, AScopedQuotaCountsTheSlotsWithinItsScope) {
  Quota("cpu: 1", kOfHighPods);
  Set(MakeReservation("plain", "cpu: 1", "count: 3"));
  Set(MakeReservation("high", "cpu: 1", "count: 3, priorityClassName: high"));
  EXPECT_EQ(std::pair(Held("plain"), Held("high")), std::pair(3L, 1L));
  Quota("pods: 0", "scopes: [BestEffort]");
  EXPECT_EQ(std::pair(Held("plain"), Held("high")), std::pair(3L, 3L));
  Quota("cpu: 4", "scopes: [NotTerminating]");
  EXPECT_EQ(std::pair(Held("plain"), Held("high")), std::pair(1L, 3L));
}

TEST_F(UnderQuota, APolicyReplacesItOnlyForTheResourcesThatItNames) {
  Quota("cpu: 1, pods: 2");
  Set(MakeObject<api::ReservationPolicy>("teams", "spec: {maxHeld: {cpu: 8}}"));
  Set(MakeReservation("launch", "cpu: 2", "count: 500"));
  EXPECT_EQ(Held("launch"), 2);
  EXPECT_THAT(api::FindCondition(StatusOf("launch").conditions, "QuotaShort")->message,
              HasSubstr("ResourceQuota team has no room for the cpu=4"));
  Set(MakeObject<api::ReservationPolicy>("teams", "spec: {maxHeld: {cpu: 8, pods: 3}}"));
  EXPECT_EQ(Held("launch"), 3);
}

TEST_F(UnderQuota, AClassThatPodsMayNotHaveEvictsNobodyUnlessAPolicyAllowsIt) {
  Quota("pods: 0", kOfHighPods);
  Set(MakeObject<api::PriorityClass>("system-node-critical", "value: 2000001000"));
  Set(MakeObject<api::PriorityClass>("berth-shield", "value: 1000000000"));
  Set(MakePod("neighbour", "cpu: 16", "metadata: {namespace: lab}"));
  for (const char* name : {"system-node-critical", "berth-shield", "high"}) {
    Set(MakeReservation(
        "launch", "cpu: 1",
        fmt::format("priorityClassName: {}, preemptionPolicy: PreemptLowerPriority", name)));
    Advance(1min);
    EXPECT_TRUE(Victims().empty()) << name;
    EXPECT_THAT(api::FindCondition(StatusOf("launch").conditions, "PriorityClassRefused")->message,
                HasSubstr(name));
  }
  Set(MakeObject<api::ReservationPolicy>("teams", "spec: {maxPriority: 9}"));
  EXPECT_EQ(Victims(), std::vector<std::string>{"neighbour"});
}

}  // namespace
}  // namespace berth::scheduler::testing
