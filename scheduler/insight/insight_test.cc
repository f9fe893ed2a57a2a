#include <gmock/gmock.h>

#include "scheduler/insight/diagnosis.h"
#include "testing/rig/builders.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;
using EditKind = Edit::Kind;

class Insight : public ::testing::Test, protected Rig {
 protected:
  const Profile& profile() const { return *engine->profiles().at("berth"); }
  Diagnosis Ask(const api::Pod& pod) { return Diagnose(engine->cluster(), profile(), pod, now); }

  static auto Is(const std::string& node, const std::vector<Edit>& edits) {
    return FieldsAre(node, edits);
  }
};

TEST_F(Insight, AShortageHasItsNumbersAndThreeWaysOut) {
  Set(MakeNode("a", "cpu: 6"));
  Set(MakePod("small", "cpu: 500m"));
  Set(MakePod("large", "cpu: 2"));
  Set(MakeReservation("launch", "cpu: 1", "count: 2, ttl: 1h"));
  Set(MakePod("late", "cpu: 3"));

  const Diagnosis found = Ask(pods.at("late"));
  EXPECT_EQ(found.message, MessageOf("late"));
  ASSERT_EQ(found.rejected.size(), 1);
  EXPECT_THAT(found.rejected[0].shortages,
              ElementsAre(FieldsAre(
                  resource::kCpu, "cpu", 3000, Usage{6000, 2500, 2000, 1500},
                  ElementsAre(FieldsAre("shop/launch", 2000, now + std::chrono::hours(1))))));
  EXPECT_THAT(found.remedies, ElementsAre(Is("a", {{EditKind::kLowerRequest, "cpu", 1500}}),
                                          Is("a", {{EditKind::kEndReservation, "shop/launch"}}),
                                          Is("a", {{EditKind::kMovePod, "shop/large"}})));
  EXPECT_EQ(Used("a"), 4500) << "asking changes nothing";
}

TEST_F(Insight, ARemedyCoversObstaclesThatTheSchedulerNeverReached) {
  Set(MakeNode("a", "cpu: 1", "spec: {taints: [{key: gpu, effect: NoSchedule}]}"));
  Set(MakeNode("b", "cpu: 4", "spec: {unschedulable: true}"));
  EXPECT_THAT(
      Ask(MakePod("pod", "cpu: 2")).remedies,
      ElementsAre(Is("b", {{EditKind::kUncordon}}),
                  Is("a", {{EditKind::kTolerate, "gpu"}, {EditKind::kLowerRequest, "cpu", 1000}})));
}

TEST_F(Insight, OnlyTheSelectorKeyThatFailsIsDropped) {
  Set(MakeNode("a", "cpu: 4", "metadata: {labels: {zone: x}}"));
  EXPECT_THAT(Ask(MakePod("pod", "cpu: 1", "spec: {nodeSelector: {zone: x, disk: ssd}}")).remedies,
              ElementsAre(Is("a", {{EditKind::kDropSelector, "disk"}})));
}

TEST_F(Insight, APodRefusedAsAWholeBlamesNoNode) {
  Set(MakeNode("a", "cpu: 4"));
  const Diagnosis found =
      Ask(MakePod("pod", "cpu: 1", "metadata: {annotations: {berth.dev/claim: Require}}"));
  EXPECT_THAT(found.rejected, IsEmpty());
  EXPECT_THAT(found.remedies, ElementsAre(Is("a", {{EditKind::kDropClaimPolicy}})));
}

TEST_F(Insight, NoEditMakesADeviceAppear) {
  Set(MakeNode("a", "cpu: 4"));
  EXPECT_THAT(Ask(MakePod("pod", "example.com/gpu: 1")).remedies, IsEmpty());
}

TEST_F(Insight, AnOwnersSlotComesBeforeABetterScore) {
  Set(MakeNode("full", "cpu: 2"));
  Set(MakeReservation("launch", "cpu: 2"));
  Set(MakeNode("roomy", "cpu: 64"));
  const std::vector<Candidate> found = Ask(MakeOwner("web", "cpu: 2")).candidates;
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].reservation, "shop/launch");
  EXPECT_LT(found[0].total, found[1].total);
}

TEST_F(Insight, BandwidthIsWhatTheProfileLeavesToPods) {
  Set(MakeNode("a", "cpu: 4", "metadata: {annotations: {berth.dev/bandwidth: 1100Mi}}"));
  Set(MakePod("pod", "", "metadata: {annotations: {kubernetes.io/egress-bandwidth: 300Mi}}"));
  EXPECT_EQ(UsageOf(engine->cluster().ledger, profile(), 0).at("berth.dev/egress-bandwidth"),
            (Usage{1000 << 20, 300 << 20, 0, 700 << 20}));
}

TEST_F(Insight, AClaimedSlotIsNoLongerFreeForItsPlaceholder) {
  Set(MakeNode("a", "cpu: 4"));
  Set(MakeReservation("launch", "cpu: 1", "count: 3, owners: [{placeholder: web}]"));
  Set(MakePod("web", "cpu: 1", "metadata: {annotations: {berth.dev/placeholder: web}}"));
  EXPECT_THAT(FreeSlotsFor(engine->cluster(), "web"), ElementsAre(FieldsAre("a", ::testing::_, 2)));
  EXPECT_THAT(FreeSlotsFor(engine->cluster(), "db"), IsEmpty());
}

}  // namespace
}  // namespace berth::scheduler::testing
