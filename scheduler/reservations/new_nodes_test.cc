// Slots on nodes that are starting, and on nodes that are being replaced.

#include <gmock/gmock.h>

#include "api/autoscaling.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class NodesComeAndGo : public ::testing::Test, public Rig {
 protected:
  NodesComeAndGo() : Rig(/*shields=*/true) {}

  void SetNode(std::string_view name, std::string_view taint = "") {
    Set(MakeNode(name, "cpu: 4",
                 taint.empty()
                     ? ""
                     : fmt::format("spec: {{taints: [{{key: {}, effect: NoSchedule}}]}}", taint)));
    Advance(1s);
  }
  void AddDaemonSet(std::string_view spec = "") {
    Set(MakeObject<api::DaemonSet>(
        "agent", fmt::format("spec: {{template: {{spec: {{containers: [{{resources: {{requests: "
                             "{{cpu: 1}}}}}}], {}}}}}}}",
                             spec)));
  }
  void RunDaemonOn(const std::string& node) {
    api::Pod pod = MakePod("agent-" + node, "cpu: 1", fmt::format("spec: {{nodeName: {}}}", node));
    pod.meta.controller = {"DaemonSet", "agent", "agent"};
    pod.started = now;
    Set(pod);
  }
  int64_t SlotsOn(const std::string& node) const {
    return std::ranges::count(StatusOf("launch").slots, node, &Hold::Slot::node);
  }
  const api::Condition& Ready() const {
    return *api::FindCondition(StatusOf("launch").conditions, "Ready");
  }

  // Ready has been true all the while if it has not changed since then.
  void HoldOnOld(std::string_view spec = "") {
    SetNode("old");
    Set(MakeReservation("launch", "cpu: 4", spec));
    ready_since = Ready().last_transition;
    Advance(1min);
  }
  void ExpectStillReady() const {
    EXPECT_TRUE(Ready().IsTrue()) << Ready().message;
    EXPECT_EQ(Ready().last_transition, ready_since);
    EXPECT_EQ(StatusOf("launch").held, 1);
  }

  Time ready_since;
};

TEST_F(NodesComeAndGo, RoomIsMarkedUnderEveryStartupTaintAndNoOther) {
  engine->Get<Reservations>().AddStartupTaints({"example.com/booting", "warm.example.com/*"});
  Set(MakeReservation("launch", "cpu: 4"));
  for (const char* taint :
       {"node.kubernetes.io/not-ready", "node.kubernetes.io/network-unavailable",
        "node.cloudprovider.kubernetes.io/uninitialized", "node.cluster.x-k8s.io/uninitialized",
        "karpenter.sh/unregistered", "startup-taint.cluster-autoscaler.kubernetes.io/gpu",
        "ignore-taint.cluster-autoscaler.kubernetes.io/gpu", "readiness.k8s.io/cni",
        "node.cilium.io/agent-not-ready", "ebs.csi.aws.com/agent-not-ready", "example.com/booting",
        "warm.example.com/cache"}) {
    SetNode("new", taint);
    EXPECT_THAT(ShieldPods(), ElementsAre("marker new cpu=4", "pending - cpu=4")) << taint;
    SetNode("new");
    EXPECT_THAT(ShieldPods(), ElementsAre("shield new cpu=4")) << taint;
    Delete("new");
  }
  SetNode("new", "example.com/dedicated");
  EXPECT_THAT(ShieldPods(), ElementsAre("pending - cpu=4"));
}

TEST_F(NodesComeAndGo, SlotsLeaveRoomForTheDaemonsOfANewNode) {
  AddDaemonSet();
  Set(MakeReservation("launch", "cpu: 1", "count: 6"));
  SetNode("a", "node.kubernetes.io/not-ready");
  SetNode("b");
  EXPECT_EQ(SlotsOn("a"), 3);
  EXPECT_EQ(SlotsOn("b"), 3);
  SetNode("a");
  RunDaemonOn("a");
  RunDaemonOn("b");
  EXPECT_TRUE(Ready().IsTrue());
  EXPECT_EQ(api::FindCondition(StatusOf("launch").conditions, "Degraded"), nullptr);
}

TEST_F(NodesComeAndGo, ADaemonCountsOnceAndOnlyWhereItBelongs) {
  AddDaemonSet("nodeSelector: {kubernetes.io/hostname: a}");
  SetNode("a");
  SetNode("b");
  RunDaemonOn("a");
  Set(MakeReservation("launch", "cpu: 1", "count: 8"));
  EXPECT_EQ(SlotsOn("a"), 3);
  EXPECT_EQ(SlotsOn("b"), 4);
}

TEST_F(NodesComeAndGo, NoRoomIsLeftForADaemonThatATaintRepels) {
  AddDaemonSet();
  SetNode("a", "example.com/dedicated");
  Set(MakeReservation("launch", "cpu: 4", "placement: {tolerations: [{operator: Exists}]}"));
  EXPECT_TRUE(Ready().IsTrue());
}

TEST_F(NodesComeAndGo, ADaemonThatNeverComesKeepsItsRoomOnlyWhileTheNodeIsNew) {
  AddDaemonSet();
  SetNode("a");
  Set(MakeReservation("launch", "cpu: 4"));
  Advance(4min);
  EXPECT_FALSE(Ready().IsTrue());
  Advance(1min);
  EXPECT_TRUE(Ready().IsTrue());
}

TEST_F(NodesComeAndGo, ASlotOnANodeThatIsBeingReplacedStaysUntilItsSuccessorIsHeld) {
  HoldOnOld();
  SetNode("old", api::kDisruptedTaint);
  EXPECT_THAT(ShieldPods(), ElementsAre("shield old cpu=4"));
  SetNode("new", "karpenter.sh/unregistered");
  EXPECT_THAT(ShieldPods(), ElementsAre("marker new cpu=4", "shield old cpu=4"));
  Restart();
  EXPECT_THAT(ShieldPods(), ElementsAre("marker new cpu=4", "shield old cpu=4"));
  ExpectStillReady();
  SetNode("new");
  EXPECT_THAT(ShieldPods(), ElementsAre("shield new cpu=4"));
  ExpectStillReady();
}

TEST_F(NodesComeAndGo, ItMovesToFreeRoomOnlyOnceThatIsShielded) {
  HoldOnOld();
  SetNode("spare");
  hold_shield_pods = true;
  SetNode("old", api::kDisruptedTaint);
  EXPECT_EQ(SlotsOn("old"), 1);
  EXPECT_EQ(SlotsOn("spare"), 1);
  ExpectStillReady();
  hold_shield_pods = false;
  Advance(1s);
  EXPECT_THAT(ShieldPods(), ElementsAre("shield spare cpu=4"));
  ExpectStillReady();
}

TEST_F(NodesComeAndGo, ASlotThatIsLikeAWorkloadGetsASuccessorToo) {
  SetNode("old");
  Set(MakeObject<api::Deployment>("web",
                                  "spec: {template: {spec: {schedulerName: berth, containers: "
                                  "[{resources: {requests: {cpu: 4}}}]}}}"));
  Set(MakeObject<api::Reservation>("launch", "spec: {like: {kind: Deployment, name: web}}"));
  ready_since = Ready().last_transition;
  Advance(1min);
  SetNode("old", api::kDisruptedTaint);
  SetNode("new", "karpenter.sh/unregistered");
  SetNode("new");
  EXPECT_THAT(ShieldPods(), ElementsAre("shield new cpu=4"));
  ExpectStillReady();
}

TEST_F(NodesComeAndGo, TheSuccessorGoesIfTheReplacementIsCalledOff) {
  HoldOnOld();
  SetNode("old", api::kDisruptedTaint);
  SetNode("new", "karpenter.sh/unregistered");
  SetNode("old");
  EXPECT_THAT(ShieldPods(), ElementsAre("shield old cpu=4"));
  ExpectStillReady();
}

TEST_F(NodesComeAndGo, OnceItsShieldIsEvictedTheSlotAsksForANode) {
  HoldOnOld();
  SetNode("old", api::kDisruptedTaint);
  Delete(shield_pods.begin()->first);
  EXPECT_THAT(ShieldPods(), ElementsAre("marker old cpu=4", "pending - cpu=4"));
  EXPECT_FALSE(Ready().IsTrue());
}

TEST_F(NodesComeAndGo, ASuccessorEvictsNobody) {
  Set(MakeObject<api::PriorityClass>("high", "value: 100"));
  HoldOnOld("priorityClassName: high, preemptionPolicy: PreemptLowerPriority");
  SetNode("busy");
  Set(MakePod("lesser", "cpu: 4"));
  SetNode("old", api::kDisruptedTaint);
  EXPECT_THAT(Victims(), IsEmpty());
}

TEST_F(NodesComeAndGo, WithNoQuotaForASuccessorTheSlotItselfMoves) {
  Set(MakeObject<api::ResourceQuota>("cpu", "spec: {hard: {cpu: 4}}"));
  HoldOnOld();
  SetNode("old", api::kDisruptedTaint);
  ExpectStillReady();
  SetNode("new", "karpenter.sh/unregistered");
  EXPECT_EQ(SlotsOn("old"), 0);
  EXPECT_EQ(SlotsOn("new"), 1);
  SetNode("new");
  EXPECT_THAT(ShieldPods(), ElementsAre("shield new cpu=4"));
}

TEST_F(NodesComeAndGo, SlotsThatShareANodeGetTheirSuccessorsOnOneNode) {
  SetNode("old");
  Set(MakeReservation("launch", "cpu: 2", "count: 2, placement: {packBy: kubernetes.io/hostname}"));
  Set(MakeNode("small", "cpu: 2"));
  SetNode("old", api::kDisruptedTaint);
  EXPECT_EQ(SlotsOn("small"), 0);
  SetNode("new", "karpenter.sh/unregistered");
  EXPECT_EQ(SlotsOn("old"), 2);
  EXPECT_EQ(SlotsOn("new"), 2);
  SetNode("new");
  EXPECT_THAT(ShieldPods(), ElementsAre("shield new cpu=2", "shield new cpu=2"));
}

TEST_F(NodesComeAndGo, AShieldHasItsSlotsSelectorUnlessTheKubeletWouldRefuseThat) {
  const auto selector_of_the_shield = [&] {
    return raised.at(shield_pods.begin()->first).wants.placement.node_selector;
  };
  Set(MakeNode("a", "cpu: 4", "metadata: {labels: {disk: ssd}}"));
  Set(MakeReservation("launch", "cpu: 4", "reuse: Pool, placement: {nodeSelector: {disk: ssd}}"));
  EXPECT_EQ(selector_of_the_shield(), (api::StringMap{{"disk", "ssd"}}));
  Set(MakeOwner("web-1", "cpu: 1"));
  SetNode("a");
  Set(MakeOwner("web-2", "cpu: 1"));
  Advance(1s);
  ASSERT_THAT(ShieldPods(), ElementsAre("shield a cpu=2"));
  EXPECT_THAT(selector_of_the_shield(), IsEmpty());
}

}  // namespace
}  // namespace berth::scheduler::testing
