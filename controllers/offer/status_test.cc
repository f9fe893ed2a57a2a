#include "controllers/offer/status.h"

#include <gtest/gtest.h>

#include "controllers/offer/testing.h"

namespace berth::offer {
namespace {

class OfferStatus : public testing::Test {
 protected:
  // Updates the offer's status, and returns the reason of its Ready condition.
  std::string Update(const std::optional<VirtualNode>& node, Time now = kTestNow) {
    offer.status = StatusOf(offer, acceptance, node, health, {"berth-system", "berth"}, now);
    return api::FindCondition(offer.status.conditions, "Ready")->reason;
  }

  api::Offer offer = MakeOffer("east");
  Acceptance acceptance{api::Offer::Phase::kAccepted, "Accepted"};
  std::optional<PeerHealth> health;
  VirtualNode own_node = Offered({}, offer, {}, PeerHealth{true, "PeerAnswers"}, kTestNow);
};

TEST_F(OfferStatus, FollowsItsNodeAndThenStaysTheSame) {
  EXPECT_EQ(Update(own_node), "PeerAnswers");
  const api::Offer::Status first = offer.status;
  Update(own_node, kTestNow + std::chrono::minutes(1));
  EXPECT_EQ(offer.status, first);
}

TEST_F(OfferStatus, SaysWhyItHasNoNodeYet) {
  EXPECT_EQ(Update(std::nullopt), "Connecting");
  health = {.reason = "CredentialsRejected"};
  EXPECT_EQ(Update(std::nullopt), "CredentialsRejected");
  health = {.ready = true};
  EXPECT_EQ(Update(std::nullopt), "NodeMissing");
}

TEST_F(OfferStatus, ClaimsNoNodeThatIsNotItsOwn) {
  EXPECT_EQ(Update(VirtualNode{.meta = {.name = "liqo-east"}}), "NodeNameTaken");
  EXPECT_EQ(offer.status.node, "");
  offer.meta.uid = "successor";
  EXPECT_EQ(Update(own_node), "NodeDraining");
  EXPECT_EQ(offer.status.node, "");
}

TEST_F(OfferStatus, NamesItsNodeUntilThatHasGone) {
  acceptance = {api::Offer::Phase::kRefused, "Expired"};
  EXPECT_EQ(Update(Draining(own_node, kTestNow)), "Expired");
  EXPECT_EQ(offer.status.node, "liqo-east");
  Update(std::nullopt);
  EXPECT_EQ(offer.status.node, "");
  EXPECT_EQ(offer.status.kubelet.name, "");
}

}  // namespace
}  // namespace berth::offer
