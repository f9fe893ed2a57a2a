// With a real Cluster Autoscaler, a Reservation buys the fewest nodes that make it Ready, and they
// go when it ends.

#include <iostream>

#include "api/offer_terms.h"
#include "base/check.h"
#include "e2e/autoscaler/cluster_autoscaler.h"
#include "e2e/fixture/rival_fixture.h"

namespace berth::e2e {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::StartsWith;

// A little more than four CPUs, as the autoscaler expects a kube-proxy in an empty group.
NodeGroup Group(const std::string& name, api::StringMap labels = {}) {
  return {name, {.cpu = "4200m", .labels = std::move(labels)}};
}

const NodeGroup kGpus = {"gpu", {.resources = {{"nvidia.com/gpu", "1"}}}, "nvidia.com/gpu"};
const std::vector<NodeGroup> kZones = {Group("a", {{"zone", "a"}}), Group("b", {{"zone", "b"}})};

class Buying : public RivalTest {
 protected:
  explicit Buying(std::string_view admission_plugins = "")
      : RivalTest(
            {.simulated_nodes = true, .processes = true, .admission_plugins = admission_plugins}) {}

  // The autoscaler does nothing in a cluster with no ready node.
  void SetUp() override {
    RivalTest::SetUp();
    if (HasFatalFailure() || IsSkipped()) return;
    AddNode("system", {.cpu = "100m"});
  }

  void TearDown() override {
    if (autoscaler_ && HasFailure()) {
      const std::string log = autoscaler_->Log();
      std::cout << log.substr(log.size() - std::min<size_t>(log.size(), 8000));
    }
    autoscaler_.reset();
    RivalTest::TearDown();
  }

  void Start(const std::vector<NodeGroup>& groups) {
    auto started = ClusterAutoscaler::Start(cluster(), ns(), groups);
    if (!started) Die(started.error().message.c_str());
    autoscaler_ = std::move(*started);
  }

  void Launch(std::string_view spec) const {
    Apply(Reservation(
        "launch", fmt::format("owners: [{{selector: {{matchLabels: {{app: web}}}}}}], {}", spec)));
  }

  void AddOwners(int count) const {
    std::string pods;
    for (int i = 0; i < count; ++i)
      pods += Pod(fmt::format("web-{}", i), {.requests = "cpu: 4", .labels = "app: web"});
    Apply(pods);
  }

  void AddVirtualNode() const {
    api::OfferTerms terms;
    terms.limits.pod.max = api::ParseResourceList("cpu=2").value();
    api::ObjectMeta meta{.labels = {{"liqo.io/type", "virtual-node"}, {"type", "virtual-kubelet"}}};
    terms.WriteTo(meta);
    AddNode("peer", {.cpu = "100", .labels = meta.labels, .annotations = meta.annotations});
    Kubectl({"label", "namespace", ns(), "berth.dev/offload=true"});
  }

  void ExpectReady() const { EXPECT_EVENTUALLY(Ready("launch"), StartsWith("True")); }
  void ExpectAllToRun() const {
    EXPECT_EVENTUALLY(Get("pods", "{.items[*].status.phase}"),
                      testing::MatchesRegex("(Running ?)+"));
  }

  // Once the autoscaler has had time to buy more.
  std::vector<std::string> Bought() const {
    EXPECT_TRUE(autoscaler_->WaitForScans(10));
    std::vector<std::string> bought = autoscaler_->Bought();
    std::cout << "Bought: " << testing::PrintToString(bought) << "\n";
    return bought;
  }

  void ExpectNodesToGoWithTheHold() const {
    Kubectl({"delete", "rsv,pods", "--all"});
    EXPECT_EVENTUALLY(Kubectl({"get", "nodes", "--selector=group", "--output=name"}), "");
  }

 private:
  std::unique_ptr<ClusterAutoscaler> autoscaler_;
};

TEST_F(Buying, APoolScalesFromZeroAndKeepsItsNodesWhileTheHoldLasts) {
  Start({Group("general"), Group("ssd", {{"disk", "ssd"}})});
  Launch("count: 4, resources: {cpu: 2}, placement: {nodeSelector: {disk: ssd}}");
  ExpectReady();
  EXPECT_THAT(Bought(), ElementsAre("ssd", "ssd"));
  EXPECT_THAT(Bought(), SizeIs(2)) << "after longer than an unneeded node is kept";
  EXPECT_THAT(Ready("launch"), StartsWith("True"));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, OwnersThatWaitAlreadyShareTheirSlotsNodes) {
  AddOwners(4);
  ASSERT_EVENTUALLY(WhyPending("web-3"), StartsWith("False Unschedulable"));
  Launch("count: 4, reuse: Pool, resources: {cpu: 4}");
  Start({Group("general")});
  ExpectAllToRun();
  ExpectReady();
  EXPECT_THAT(Bought(), SizeIs(4));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, AHoldThatComesWhileItsOwnersNodesStartBuysNoMore) {
  NodeGroup slow = Group("general");
  slow.taint = "startup-taint.cluster-autoscaler.kubernetes.io/slow";
  Start({slow});
  AddOwners(4);
  ASSERT_EVENTUALLY(Bought(), SizeIs(4));
  Launch("count: 4, reuse: Pool, resources: {cpu: 4}");
  ASSERT_EVENTUALLY(Ready("launch"), HasSubstr("4 of 4 slots wait"));
  EXPECT_THAT(Bought(), SizeIs(4));
  Kubectl({"taint", "nodes", "--selector=group", slow.taint + "-"});
  ExpectAllToRun();
  ExpectReady();
  EXPECT_THAT(Bought(), SizeIs(4));
}

TEST_F(Buying, SixOwnersOfFourSlotsBuySix) {
  Start({Group("general")});
  Launch("count: 4, reuse: Pool, resources: {cpu: 4}");
  AddOwners(6);
  ExpectAllToRun();
  ExpectReady();
  EXPECT_THAT(Bought(), SizeIs(6));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, PackedSlotsGetOneMoreNodeInTheirZone) {
  AddNode("free-a", {.labels = {{"zone", "a"}}});
  AddNode("free-b", {.labels = {{"zone", "b"}}});
  Start(kZones);
  Launch("count: 2, resources: {cpu: 4}, placement: {packBy: zone}");
  ExpectReady();
  EXPECT_THAT(Bought(), ElementsAre("a"));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, PackedSlotsFindAZoneWhereNoNodeHasOne) {
  Start(kZones);
  Launch("count: 3, minCount: 3, resources: {cpu: 4}, placement: {packBy: zone}");
  ExpectReady();
  EXPECT_THAT(Bought(), testing::AnyOf(ElementsAre("a", "a", "a"), ElementsAre("b", "b", "b")));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, SlotsPackedByHostnameGetOneNodeForAll) {
  AddNode("half", {.cpu = "2"});
  AddNode("other-half", {.cpu = "2"});
  Start({Group("general")});
  Launch("count: 4, resources: {cpu: 1}, placement: {packBy: kubernetes.io/hostname}");
  ExpectReady();
  EXPECT_THAT(Bought(), SizeIs(1));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, SpreadByHostnameBuysTheFewest) {
  Start({Group("general")});
  Launch("count: 4, resources: {cpu: 2}, placement: {spreadBy: kubernetes.io/hostname}");
  ExpectReady();
  EXPECT_THAT(Bought(), SizeIs(2));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, SpreadByZoneBuysTheFewestThatHaveAZone) {
  Start({kZones[0], kZones[1], Group("general")});
  Launch("count: 4, resources: {cpu: 2}, placement: {spreadBy: zone}");
  ExpectReady();
  EXPECT_THAT(Bought(), ElementsAre(testing::Ne("general"), testing::Ne("general")));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, AStockPodThatOnlyAGatheringSlotKeepsOutGetsANode) {
  AddNode("busy");
  Apply(Rival("stays", "cpu: 2"));
  ASSERT_EVENTUALLY(NodeOf("stays"), "busy");
  Launch("placement: {nodeName: busy}, leadTime: 1h, resources: {cpu: 4}");
  ASSERT_EVENTUALLY(ShieldPods(), "marker busy\nshield busy\n");
  Start({Group("general")});
  Apply(Rival("rival", "cpu: 2"));
  EXPECT_EVENTUALLY(NodeOf("rival"), StartsWith("general"));
  Kubectl({"delete", "pod/stays"});
  ExpectReady();
  EXPECT_THAT(Bought(), SizeIs(1));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, NewNodesKeepRoomForTheirDaemonSets) {
  Apply(R"(
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      nodeSelector: {group: general}
      containers: [{name: agent, image: agent, resources: {requests: {cpu: 1}}}])");
  Start({Group("general")});
  Launch("count: 6, resources: {cpu: 1}");
  ExpectReady();
  EXPECT_EVENTUALLY(Get("daemonset/agent", "{.status.numberReady}"), "2");
  EXPECT_THAT(Bought(), SizeIs(2));
  EXPECT_THAT(Get("rsv/launch", "{.status.conditions[*].type}"), "Ready");
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, SlotsOfPodsThatAvoidEachOtherGetANodeEach) {
  Start({Group("general")});
  Apply(TemplateOfLoners() +
        Reservation("launch", "like: {kind: PodTemplate, name: web}, count: 3"));
  ExpectReady();
  EXPECT_THAT(Bought(), SizeIs(3));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, ASlotThatToleratesAVirtualNodeGetsARealOne) {
  AddVirtualNode();
  Start({Group("general")});
  Launch("resources: {cpu: 4}, placement: {tolerations: [{operator: Exists}]}");
  ExpectReady();
  EXPECT_THAT(Bought(), SizeIs(1));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, APodThatIsTooLargeForThePeerGetsANode) {
  AddVirtualNode();
  Start({Group("general")});
  Apply(Pod("large", {.requests = "cpu: 4"}));
  EXPECT_EVENTUALLY(NodeOf("large"), StartsWith("general"));
  EXPECT_THAT(Bought(), SizeIs(1));
  ExpectNodesToGoWithTheHold();
}

TEST_F(Buying, NoGpuNodeIsBoughtThatASlotCouldNotUse) {
  Start({kGpus});
  Launch("count: 2, resources: {nvidia.com/gpu: 1}");
  EXPECT_EVENTUALLY(Kubectl({"get", "events", "--namespace=berth-system",
                             "--field-selector=reason=NotTriggerScaleUp"}),
                    HasSubstr("untolerated taint {nvidia.com/gpu"));
  EXPECT_THAT(Bought(), IsEmpty());
}

class BuyingOnAManagedCluster : public Buying {
 protected:
  BuyingOnAManagedCluster() : Buying("ExtendedResourceToleration") {}
};

TEST_F(BuyingOnAManagedCluster, TaintedGpuNodesMakeItReady) {
  Start({kGpus});
  Launch("count: 2, resources: {nvidia.com/gpu: 1}");
  ExpectReady();
  EXPECT_THAT(Bought(), SizeIs(2));
  ExpectNodesToGoWithTheHold();
}

}  // namespace
}  // namespace berth::e2e
