#include <gmock/gmock.h>

#include "scheduler/config/built_in.h"
#include "scheduler/config/profile_decoder.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class Guarding : public ::testing::Test, public Rig {
 protected:
  Guarding() : Rig(/*shields=*/true) { Set(MakeNode("a", "cpu: 4, memory: 4Gi")); }

  void AddStockPod(const std::string& name, std::string_view requests, std::string_view spec = "",
                   std::string_view more = "") {
    Set(MakePod(name, requests,
                fmt::format("{} spec: {{schedulerName: default-scheduler, {}}}", more, spec)));
  }

  // "admit", "unsure", or why not.
  std::string Ask(const api::GuardReview& review) {
    const api::Ruling ruling = engine->Get<Reservations>().Judge(review, now);
    if (ruling.kind == api::Ruling::Kind::kRefuse) return ruling.reason;
    return ruling.kind == api::Ruling::Kind::kAdmit ? "admit" : "unsure";
  }
  std::string Bind(const std::string& pod, bool dry_run = false) {
    const api::Pod* known = api::Find(pods, pod);
    return Ask(
        api::BindingReview{known != nullptr ? known->meta.ns : "shop", pod, pod, "a", dry_run});
  }
  std::string Evict(const std::string& pod) { return Ask(api::PreemptionReview{pod}); }

  void Nominate(const std::string& pod) {
    pods.at(pod).nominated_node = "a";
    Publish(pod);
  }

  // As a standby learns of things: nothing is decided.
  void Publish(const std::string& pod) {
    engine->Apply(std::make_shared<const api::Pod>(pods.at(pod)), now);
  }
};

TEST_F(Guarding, HeldRoomIsRefusedAndTheRestOfTheNodeIsNot) {
  Set(MakeReservation("launch", "cpu: 3"));
  AddStockPod("large", "cpu: 2");
  AddStockPod("small", "cpu: 1");
  EXPECT_EQ(Bind("large"),
            "the room that the pod needs on node a is held by Reservation shop/launch");
  EXPECT_EQ(Bind("small"), "admit");
}

TEST_F(Guarding, ASlotWhosePodsBindingIsOnItsWayOutlastsItsReservation) {
  Set(MakeReservation("launch", "cpu: 3", "ttl: 10s"));
  hold_binds = true;
  Set(MakeOwner("web", "cpu: 3"));
  AddStockPod("rival", "cpu: 2");
  Advance(11s);
  // A standby, which has assumed nothing.
  engine = std::make_unique<Engine>(ProgramPlugins(), BuiltInProfile());
  engine->Apply(std::make_shared<const api::Node>(nodes.at("a")));
  engine->Apply(std::make_shared<const api::Reservation>(reservations.at("launch")));
  Publish("web");
  Publish("rival");
  EXPECT_THAT(Bind("rival"), HasSubstr("is held by"));
}

TEST_F(Guarding, ARefusalNamesNoOtherNamespacesReservation) {
  Set(MakeReservation("launch", "cpu: 3"));
  AddStockPod("rival", "cpu: 2", "", "metadata: {namespace: lab},");
  EXPECT_EQ(Bind("rival"), "the room that the pod needs on node a is held by a Reservation");
}

TEST_F(Guarding, ANodeThatIsMerelyFullIsNoReasonToRefuse) {
  Set(MakePod("filler", "cpu: 4"));
  AddStockPod("rival", "cpu: 2");
  EXPECT_EQ(Bind("rival", /*dry_run=*/true), "admit");
  Set(MakeReservation("launch", "memory: 1Gi"));
  EXPECT_EQ(Bind("rival"), "admit");
}

TEST_F(Guarding, WhatItAdmittedCountsUntilTheOutcomeIsKnownOrCanNoLongerCome) {
  Set(MakeReservation("launch", "cpu: 2"));
  for (const char* name : {"first", "second", "third"}) AddStockPod(name, "cpu: 2");
  EXPECT_EQ(Bind("second", /*dry_run=*/true), "admit");
  EXPECT_EQ(Bind("first"), "admit");
  EXPECT_EQ(Bind("first"), "admit") << "a second try is not counted beside the first";
  EXPECT_THAT(Bind("second"), HasSubstr("is held"));
  Delete("first");
  EXPECT_EQ(Bind("second"), "admit");
  Advance(1min);
  EXPECT_EQ(Bind("third"), "admit");
  AddStockPod("third", "cpu: 2", "nodeName: a");
  EXPECT_EQ(Used("a"), 4000);
}

TEST_F(Guarding, NoSlotIsPlacedOnRoomThatItHasJustAdmittedAPodTo) {
  AddStockPod("rival", "cpu: 4");
  EXPECT_EQ(Bind("rival"), "admit");
  Set(MakeReservation("launch", "cpu: 2"));
  EXPECT_EQ(StatusOf("launch").held, 0);
  Delete("rival");
  EXPECT_EQ(StatusOf("launch").held, 1);
}

TEST_F(Guarding, APoolsRoomIsRefusedEvenBeforeTheWatchShowsItsClaimantGone) {
  Set(MakeReservation("pool", "cpu: 4", "reuse: Pool"));
  Set(MakeOwner("job", "cpu: 4"));
  AddStockPod("rival", "cpu: 4");
  Advance(1h);
  EXPECT_THAT(Bind("rival"), HasSubstr("is held"));
}

TEST_F(Guarding, ItOutlastsAHandoverByAMinute) {
  Set(MakeReservation("launch", "cpu: 4"));
  Set(MakeOwner("web", "cpu: 4"));
  AddStockPod("rival", "cpu: 4");
  ASSERT_EQ(StatusOf("launch").phase, api::Reservation::Phase::kClaimed);
  EXPECT_THAT(Bind("rival"), HasSubstr("is held"));
  Advance(1min);
  EXPECT_EQ(Bind("rival"), "admit");
}

TEST_F(Guarding, ADeletedPodsRoomIsRefusedBeforeItsHoldIsMade) {
  Set(MakePod("db", "cpu: 4", "metadata: {annotations: {berth.dev/hold: 1h}}"));
  AddStockPod("rival", "cpu: 4");
  EXPECT_THAT(Bind("rival"), HasSubstr("is held"));
  pods.at("db").meta.deleted = now;
  Publish("db");
  engine->Remove(pods.at("db"));
  EXPECT_THAT(Bind("rival"), HasSubstr("is held"));
}

TEST_F(Guarding, APodThatItAdmittedCanBePreemptedOnceItIsSeenBound) {
  AddStockPod("low", "cpu: 4");
  ASSERT_EQ(Bind("low"), "admit");
  Set(MakePod("high", "cpu: 4", "spec: {priority: 9}"));
  EXPECT_TRUE(Victims().empty());
  AddStockPod("low", "cpu: 4", "nodeName: a");
  EXPECT_EQ(Victims(), std::vector<std::string>{"low"});
}

TEST_F(Guarding, AnExpiredHoldKeepsNobodyOutEvenBeforeTheLeaderEndsIt) {
  Set(MakeReservation("launch", "cpu: 4", "ttl: 1m"));
  AddStockPod("rival", "cpu: 4");
  now += 1min;
  EXPECT_EQ(Bind("rival"), "admit");
}

TEST_F(Guarding, DaemonsAndCriticalPodsAreAdmittedAndAnUnknownPodIsWaitedFor) {
  EXPECT_EQ(Bind("unknown"), "admit");
  Set(MakeReservation("launch", "cpu: 4"));
  EXPECT_EQ(Bind("unknown"), "unsure");
  AddStockPod(
      "daemon", "cpu: 1", "",
      "metadata: {ownerReferences: [{kind: DaemonSet, name: d, uid: d, controller: true}]},");
  AddStockPod("dns", "cpu: 1", "priority: 2000000000");
  AddStockPod("high", "cpu: 1", "priority: 1000000000");
  EXPECT_THAT(Bind("high"), HasSubstr("is held"));
  EXPECT_EQ(Bind("daemon"), "admit");
  EXPECT_EQ(Bind("dns"), "admit");
}

TEST_F(Guarding, ItIsNeededFromAHoldsStartToItsEndAndWhileAPodAsksForOne) {
  EXPECT_FALSE(engine->Get<Reservations>().NeedsGuard(now));
  Set(MakeReservation("launch", "cpu: 1", "startAt: '1970-01-01T01:00:00Z', ttl: 1h"));
  EXPECT_FALSE(engine->Get<Reservations>().NeedsGuard(now));
  Advance(1h);
  EXPECT_TRUE(engine->Get<Reservations>().NeedsGuard(now));
  Advance(1h);
  EXPECT_FALSE(engine->Get<Reservations>().NeedsGuard(now));
  Set(MakePod("db", "cpu: 1", "metadata: {annotations: {berth.dev/hold: 1h}}"));
  EXPECT_TRUE(engine->Get<Reservations>().NeedsGuard(now));
  Delete("db");
  EXPECT_FALSE(engine->Get<Reservations>().NeedsGuard(now));
}

TEST_F(Guarding, NoPodIsEvictedForRoomThatWouldGoBackToItsSlot) {
  Set(MakeObject<api::PriorityClass>("high", "value: 2000"));
  Set(MakeReservation("pool", "cpu: 3", "reuse: Pool, priorityClassName: high"));
  Set(MakeOwner("web", "cpu: 3"));
  AddStockPod("rival", "cpu: 3", "priority: 1000");
  EXPECT_THAT(Evict("web"), HasSubstr("go back to its Reservation"));
  Nominate("rival");
  EXPECT_THAT(Evict("web"), HasSubstr("go back to its Reservation"));
}

TEST_F(Guarding, APoolSlotYieldsToAPreemptorThatOutranksItAndSaysSo) {
  Set(MakeReservation("pool", "cpu: 3", "reuse: Pool"));
  Set(MakeOwner("web", "cpu: 3"));
  AddStockPod("rival", "cpu: 3", "priority: 1000");
  Nominate("rival");
  EXPECT_EQ(Evict("web"), "admit");
  pods.at("web").preempted = true;
  Terminate("web");
  Delete("web");
  Set(MakeOwner("web-2", "cpu: 3"));
  EXPECT_EQ(NodeOf("web-2"), "");
  EXPECT_EQ(Bind("rival"), "admit");
  EXPECT_THAT(api::FindCondition(StatusOf("pool").conditions, "Degraded")->message,
              HasSubstr("gave way to a pod of priority 1000"));
}

TEST_F(Guarding, NoPodIsEvictedBecauseAMarkerCountsRoomTwice) {
  Set(MakeReservation("launch", "cpu: 2"));
  Set(MakePod("bystander", "cpu: 1"));
  slow_shields = true;
  Set(MakeOwner("web", "cpu: 2"));
  ASSERT_THAT(ShieldPods(), ::testing::Contains("marker a cpu=2"));
  AddStockPod("urgent", "cpu: 1", "priority: 1000");
  EXPECT_THAT(Evict("bystander"), HasSubstr("once a Reservation's marker has gone"));
}

TEST_F(Guarding, AnEvictionThatHelpsIsAdmitted) {
  Set(MakeReservation("launch", "cpu: 2"));
  Set(MakePod("batch", "cpu: 2"));
  AddStockPod("urgent", "cpu: 2", "priority: 1000");
  Nominate("urgent");
  EXPECT_EQ(Evict("batch"), "admit");
}

}  // namespace
}  // namespace berth::scheduler::testing
