#include <gmock/gmock.h>

#include "api/time.h"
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
  EXPECT_THAT(
      found.rejected[0].shortages,
      ElementsAre(FieldsAre(
          resource::kCpu, "cpu", 3000, Usage{6000, 2500, 2000, 1500},
          ElementsAre(FieldsAre("shop/launch", 2000, now + std::chrono::hours(1), std::nullopt)))));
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
  EXPECT_EQ(UsageOf(engine->cluster(), profile(), 0).at("berth.dev/egress-bandwidth"),
            (Usage{1000 << 20, 300 << 20, 0, 700 << 20}));
}

TEST_F(Insight, AClaimedSlotIsNoLongerFreeForItsPlaceholder) {
  Set(MakeNode("a", "cpu: 4"));
  Set(MakeReservation("launch", "cpu: 1", "count: 3, owners: [{placeholder: web}]"));
  Set(MakePod("web", "cpu: 1", "metadata: {annotations: {berth.dev/placeholder: web}}"));
  EXPECT_THAT(FreeSlotsFor(engine->cluster(), "web"), ElementsAre(FieldsAre("a", ::testing::_, 2)));
  EXPECT_THAT(FreeSlotsFor(engine->cluster(), "db"), IsEmpty());
}

class InsightIntoBookings : public Insight {
 protected:
  void Book(const std::string& node, std::chrono::hours from_now, std::string_view more = "") {
    Set(MakeNode(node, "cpu: 4"));
    Set(MakeReservation(
        "on-" + node, "cpu: 3",
        fmt::format(
            "firm: true, atEnd: Evict, ttl: 1h, startAt: '{}', placement: {{nodeName: {}}}, {}",
            api::FormatTime(now + from_now), node, more)));
  }

  static api::Pod Wanting(std::string_view spec) {
    return MakePod("late", "cpu: 2", fmt::format("spec: {{{}}}", spec));
  }
};

TEST_F(InsightIntoBookings, ThePodIsToldTheLongestDeadlineThatLetsItIn) {
  Book("a", std::chrono::hours(2));
  Book("b", std::chrono::hours(5));
  Book("c", std::chrono::hours(9));
  Set(MakePod("beside", "cpu: 1", "spec: {nodeName: c}"));
  Set(MakePod("brief", "cpu: 2", "spec: {activeDeadlineSeconds: 28800}"));
  ASSERT_EQ(NodeOf("brief"), "c");

  api::Pod pod = Wanting("terminationGracePeriodSeconds: 30");
  const Diagnosis found = Ask(pod);
  EXPECT_THAT(found.rejected.at(0).shortages,
              ElementsAre(FieldsAre(
                  resource::kCpu, "cpu", 2000, Usage{.total = 4000, .free = 1000, .booked = 3000},
                  ElementsAre(FieldsAre("shop/on-a", 3000, now + std::chrono::hours(3),
                                        now + std::chrono::hours(2))))));
  ASSERT_THAT(found.remedies.at(0), Is("b", {{EditKind::kSetDeadline, "", 5 * 3600 - 120}}));

  EditPod(pod, found.remedies[0].edits[0]);
  const Diagnosis edited = Ask(pod);
  EXPECT_EQ(edited.guest.value().node, "b");
  EXPECT_THAT(edited.remedies, IsEmpty());
  Set(pod);
  EXPECT_EQ(NodeOf("late"), "b");
}

TEST_F(InsightIntoBookings, ThePodIsToldToBorrowAndWithWhatGrace) {
  Book("a", std::chrono::hours(2), "lend: {graceSeconds: 10}");
  const Edit borrow{EditKind::kBorrow, "shop/on-a"};
  EXPECT_THAT(Ask(Wanting("terminationGracePeriodSeconds: 5")).remedies.at(1), Is("a", {borrow}));
  api::Pod pod = Wanting("terminationGracePeriodSeconds: 60");
  const Remedy remedy = Ask(pod).remedies.at(1);
  ASSERT_THAT(remedy, Is("a", {borrow, {EditKind::kShortenGrace, "", 10}}));

  for (const Edit& edit : remedy.edits) EditPod(pod, edit);
  EXPECT_EQ(Ask(pod).guest.value().lender, "shop/on-a");
  Set(pod);
  EXPECT_EQ(UsageOf(engine->cluster(), profile(), 0).at("cpu"),
            (Usage{.total = 4000, .used = 2000, .free = 1000, .booked = 1000, .lent = 2000}));
}

TEST_F(InsightIntoBookings, HeldRoomThatIsLentCountsOnce) {
  Set(MakeNode("a", "cpu: 4"));
  Set(MakeReservation("launch", "cpu: 4", "lend: {}"));
  Set(MakePod("batch", "cpu: 3", "metadata: {annotations: {berth.dev/borrow: 'true'}}"));
  const Diagnosis found = Ask(Wanting(""));
  const Shortage& shortage = found.rejected.at(0).shortages.at(0);
  EXPECT_EQ(shortage.usage, (Usage{.total = 4000, .used = 3000, .held = 1000, .lent = 3000}));
  EXPECT_EQ(shortage.holdings.at(0).amount, 1000);
  EXPECT_THAT(found.remedies, IsEmpty()) << "ending the hold would free only one CPU";
}

}  // namespace
}  // namespace berth::scheduler::testing
