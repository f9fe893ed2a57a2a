// ReservationPolicy.

#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class Capping : public ::testing::Test, public Rig {
 protected:
  Capping() : Rig(/*shields=*/true) {
    Set(MakeNode("a", "cpu: 16"));
    Set(MakeObject<api::Namespace>("shop", "metadata: {labels: {team: web}}"));
  }

  void Cap(std::string_view spec) {
    Set(MakeObject<api::ReservationPolicy>("teams", fmt::format("spec: {{{}}}", spec)));
  }
  std::string WhyNot(const std::string& name) const {
    return StatusOf(name).conditions.at(0).message;
  }
};

TEST_F(Capping, AHoldBeyondTheCapIsNotHeldNamesItAndAsksForNoNode) {
  Cap("maxHeld: {cpu: 4}");
  Set(MakeReservation("launch", "cpu: 8"));
  EXPECT_THAT(WhyNot("launch"),
              HasSubstr("ReservationPolicy teams lets this namespace hold at most cpu=4"));
  EXPECT_TRUE(shield_pods.empty());
}

TEST_F(Capping, TheCapIsOnTheNamespacesTotalAndBindsScalingAndGrowth) {
  Cap("maxHeld: {cpu: 6}");
  Set(MakeReservation("first", "cpu: 2"));
  Set(MakeReservation("launch", "cpu: 2", "count: 5"));
  EXPECT_EQ(StatusOf("launch").held, 2);
  Set(MakeReservation("first", "cpu: 3"));
  EXPECT_THAT(WhyNot("first"), HasSubstr("at most cpu=6"));
  EXPECT_EQ(Used("a"), 6000);
  Delete("first");
  EXPECT_EQ(StatusOf("launch").held, 3);
}

TEST_F(Capping, ALoweredCapTakesFromTheNewest) {
  Set(MakeReservation("old", "cpu: 4"));
  Advance(1s);
  Set(MakeReservation("new", "cpu: 4"));
  Cap("maxHeld: {cpu: 4}");
  EXPECT_EQ(StatusOf("old").held, 1);
  EXPECT_EQ(StatusOf("new").held, 0);
}

TEST_F(Capping, OnlyTheSelectedNamespacesAreCapped) {
  Cap("maxHeld: {cpu: 0}, namespaceSelector: {matchLabels: {team: batch}}");
  Set(MakeReservation("launch", "cpu: 8"));
  EXPECT_EQ(StatusOf("launch").held, 1);
  Set(MakeObject<api::Namespace>("shop", "metadata: {labels: {team: batch}}"));
  EXPECT_THAT(WhyNot("launch"), HasSubstr("hold no cpu"));
}

TEST_F(Capping, EvenOneThatWouldNeverExpireEndsAtTheLongestLife) {
  Cap("maxLifetime: 1h");
  Set(MakeReservation("launch", "cpu: 8", "ttl: 0s"));
  Advance(1h);
  EXPECT_EQ(StatusOf("launch").phase, api::Reservation::Phase::kExpired);
}

TEST_F(Capping, ACappedPriorityEvictsOnlyBelowTheCap) {
  Cap("maxPriority: 5");
  Set(MakeObject<api::PriorityClass>("high", "value: 9"));
  Set(MakePod("job", "cpu: 16", "spec: {priority: 5}"));
  Set(MakeReservation("launch", "cpu: 8",
                      "priorityClassName: high, preemptionPolicy: PreemptLowerPriority"));
  EXPECT_TRUE(Victims().empty());
  Cap("maxPriority: 6");
  EXPECT_EQ(Victims().size(), 1);
}

TEST_F(Capping, AHoldOnDeleteIsCappedToo) {
  Cap("maxHeld: {cpu: 4}, maxLifetime: 1m");
  for (const auto& [pod, cpu] : {std::pair("large", "cpu: 8"), {"small", "cpu: 2"}}) {
    Set(MakePod(pod, cpu, "metadata: {annotations: {berth.dev/hold: 1h}}"));
    Terminate(pod);
    Delete(pod);
  }
  EXPECT_EQ(Used("a"), 2000);
  Advance(1min);
  EXPECT_EQ(Used("a"), 0);
}

TEST_F(Capping, OneThatFitsNowhereStopsAskingForANodeOnceAnotherUsesUpTheCap) {
  Cap("maxHeld: {cpu: 20}");
  Set(MakeReservation("huge", "cpu: 20"));
  Set(MakeReservation("small", "cpu: 1"));
  EXPECT_THAT(ShieldPods(), ::testing::ElementsAre("shield a cpu=1"));
}

}  // namespace
}  // namespace berth::scheduler::testing
