#include "controllers/offer/virtual_node.h"

#include <gtest/gtest.h>

#include "controllers/offer/testing.h"

namespace berth::offer {
namespace {

using namespace std::chrono_literals;

class VirtualNodeTest : public testing::Test {
 protected:
  void Sync(const std::optional<PeerHealth>& health = std::nullopt) {
    now += 1s;
    node = Offered(node, offer, {}, health, now);
  }
  const api::Condition& Ready() { return *api::FindCondition(node.status.conditions, "Ready"); }

  api::Offer offer = MakeOffer("east");
  VirtualNode node;
  Time now = kTestNow;
};

TEST_F(VirtualNodeTest, IsLabelledTaintedAndNotReadyFromTheStart) {
  Sync();
  EXPECT_EQ(node.meta.name, "liqo-east");
  EXPECT_EQ(node.meta.labels.at("liqo.io/type"), "virtual-node");
  EXPECT_TRUE(node.meta.labels.contains("node.kubernetes.io/exclude-disruption"));
  EXPECT_EQ(node.spec.taints.at(0).key, "virtual-node.liqo.io/not-allowed");
  EXPECT_EQ(api::Resources(node.status.allocatable),
            api::Resources({{"cpu", 8000}, {"pods", 110}}));
  EXPECT_EQ(Ready().status, "False");
}

TEST_F(VirtualNodeTest, HasLabelsForAutoscalersAndCloudsThatNoOfferCanChange) {
  // An earlier release took this one from the offer.
  node.meta = {.labels = {{"type", "gpu"}}, .annotations = {{std::string(kOwnLabelsKey), "type"}}};
  offer.spec.labels = {{"type", "gpu"}, {"kubernetes.azure.com/managed", "true"}};
  Sync();
  EXPECT_EQ(node.meta.labels.at("type"), "virtual-kubelet");
  EXPECT_EQ(node.meta.labels.at("kubernetes.azure.com/managed"), "false");
}

TEST_F(VirtualNodeTest, ChangesNothingTheSecondTimeNorWhileHealthIsUnknown) {
  offer.spec.labels["disk"] = "ssd";
  Sync(PeerHealth{.ready = true});
  const VirtualNode first = node;
  Sync(PeerHealth{.ready = true});
  Sync();
  EXPECT_EQ(node.meta, first.meta);
  EXPECT_EQ(node.spec, first.spec);
  EXPECT_EQ(node.status, first.status);
  EXPECT_TRUE(Ready().IsTrue());
}

TEST_F(VirtualNodeTest, DropsWhatTheOfferDropsAndKeepsWhatOthersAdded) {
  offer.spec.labels = {{"disk", "ssd"}};
  offer.spec.capacity["example.com/gpu"] = QuantityOf("1");
  Sync();
  node.meta.labels["team"] = "admins";
  node.spec = {.unschedulable = true, .taints = {{"repair", "", "NoSchedule"}}};
  offer.spec.labels = {{"team", "peer"}};
  offer.spec.capacity.erase("example.com/gpu");
  Sync();
  Sync();

  EXPECT_FALSE(node.meta.labels.contains("disk"));
  EXPECT_FALSE(node.status.capacity.contains("example.com/gpu"));
  EXPECT_EQ(node.meta.labels.at("team"), "admins");
  EXPECT_TRUE(node.spec.unschedulable);
  ASSERT_EQ(node.spec.taints.size(), 2);
  EXPECT_EQ(node.spec.taints[0].key, "repair");
}

TEST_F(VirtualNodeTest, ListsNoMoreImagesThanAKubelet) {
  offer.spec.images.assign(80, {.names = std::vector<std::string>(9, "app")});
  Sync();
  EXPECT_EQ(node.status.images.size(), 50);
  EXPECT_EQ(node.status.images[0].names.size(), 5);
}

TEST_F(VirtualNodeTest, RemembersWhenItsDrainBegan) {
  node = Draining(Draining(node, kTestNow), kTestNow + 1min);
  EXPECT_TRUE(node.spec.unschedulable);
  EXPECT_EQ(node.DrainStarted(), kTestNow);
}

}  // namespace
}  // namespace berth::offer
