#include "controllers/offer/lost_nodes.h"

#include <gtest/gtest.h>

#include "controllers/offer/testing.h"

namespace berth::offer {
namespace {

class LostNodesTest : public testing::Test {
 protected:
  api::Offer offer = MakeOffer("east");
  api::Node node{.meta = Offered({}, offer, {}, {}, kTestNow).meta};
  LostNodes lost;
};

TEST_F(LostNodesTest, OneComesBackWithWhatOthersHadSetButNotWhatItsOfferHasDropped) {
  offer.spec.labels["disk"] = "ssd";
  node.meta = Offered({}, offer, {}, {}, kTestNow).meta;
  node.meta.labels["team"] = "admins";
  node.meta.annotations["note"] = "mine";
  node.unschedulable = true;
  node.taints = {{"repair", "soon", api::TaintEffect::kNoExecute}};
  lost.OnDeleted(node);

  offer.spec.labels.clear();
  const VirtualNode back = Offered(lost.Restore(offer, kTestNow).value(), offer, {}, {}, kTestNow);
  EXPECT_TRUE(back.spec.unschedulable);
  EXPECT_EQ(back.spec.taints.at(0), (VirtualNode::Taint{"repair", "soon", "NoExecute"}));
  EXPECT_EQ(back.meta.labels.at("team"), "admins");
  EXPECT_EQ(back.meta.annotations.at("note"), "mine");
  EXPECT_FALSE(back.meta.labels.contains("disk"));
}

TEST_F(LostNodesTest, OnlyASecondReturnWaits) {
  lost.OnDeleted(node);
  EXPECT_LT(lost.EarliestReturn("liqo-east"), kTestNow);
  ASSERT_TRUE(lost.Restore(offer, kTestNow));
  lost.OnDeleted(node);
  EXPECT_EQ(lost.EarliestReturn("liqo-east"), kTestNow + std::chrono::seconds(1));
}

TEST_F(LostNodesTest, NothingPassesToAnotherOfferOrOutlastsADrain) {
  lost.OnDeleted(node);
  api::Offer successor = offer;
  successor.meta.uid = "successor";
  EXPECT_FALSE(lost.Restore(successor, kTestNow));
  lost.OnDeleted({.meta = Draining({.meta = node.meta}, kTestNow).meta});
  EXPECT_FALSE(lost.Restore(offer, kTestNow));
}

}  // namespace
}  // namespace berth::offer
