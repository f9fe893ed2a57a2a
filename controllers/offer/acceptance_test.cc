#include "controllers/offer/acceptance.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "controllers/offer/testing.h"

namespace berth::offer {
namespace {

using namespace std::chrono_literals;

class Judging : public testing::Test {
 protected:
  // Judges once more, and returns the reasons in the order of `offers`.
  std::string Reasons(Time now = kTestNow) {
    std::vector<const api::Offer*> pointers;
    pointers.reserve(offers.size());
    for (const api::Offer& offer : offers) pointers.push_back(&offer);
    acceptances = Judge(pointers, policy, acceptances, now, trusted);
    std::vector<std::string> reasons;
    reasons.reserve(offers.size());
    for (const api::Offer& offer : offers) reasons.push_back(acceptances.at(offer.meta.uid).reason);
    return Join(reasons, " ");
  }

  std::vector<api::Offer> offers = {MakeOffer("a", "3"), MakeOffer("b", "2")};
  api::OfferPolicy policy;
  std::set<std::string> trusted = {"peers"};
  Acceptances acceptances;
};

TEST_F(Judging, APlaceGoesToTheCheapestThenTheOldest) {
  policy.spec.max_accepted = 1;
  offers.push_back(MakeOffer("c", "2"));
  offers[2].meta.created -= 1s;
  EXPECT_EQ(Reasons(), "LimitReached LimitReached Accepted");
  offers[2].meta.deleted = kTestNow;
  EXPECT_EQ(Reasons(), "LimitReached Accepted Withdrawn");
}

TEST_F(Judging, MemoryCountsTowardsThePrice) {
  policy.spec.max_accepted = 1;
  offers[1].spec.terms.prices["memory"] = QuantityOf("0.3");
  EXPECT_EQ(Reasons(), "Accepted LimitReached");
}

TEST_F(Judging, IncumbentsSurviveACheaperRivalALowerLimitAndASwitchToManual) {
  EXPECT_EQ(Reasons(), "Accepted Accepted");
  policy.spec.max_accepted = 1;
  offers.push_back(MakeOffer("c", "0"));
  EXPECT_EQ(Reasons(), "Accepted Accepted LimitReached");
  policy.spec.accept = api::OfferPolicy::Accept::kManual;
  EXPECT_EQ(Reasons(), "Accepted Accepted AwaitingApproval");
}

TEST_F(Judging, AnOfferExpiresAtItsInstantAndComesBackAsANewcomer) {
  policy.spec.max_accepted = 1;
  offers[1].spec.expires_at = kTestNow + 1s;
  EXPECT_EQ(Reasons(kTestNow + 1s - 1us), "LimitReached Accepted");
  EXPECT_EQ(Reasons(kTestNow + 1s), "Accepted Expired");
  offers[1].spec.expires_at += 1h;
  EXPECT_EQ(Reasons(kTestNow + 2s), "Accepted LimitReached");
}

TEST_F(Judging, AnIncumbentThatRaisesItsPriceTooFarIsRefused) {
  policy.spec.max_prices["cpu"] = QuantityOf("3");
  EXPECT_EQ(Reasons(), "Accepted Accepted");
  offers[0].spec.terms.prices["cpu"] = QuantityOf("3.001");
  EXPECT_EQ(Reasons(), "PriceTooHigh Accepted");
  EXPECT_EQ(acceptances["a"].message, "The price of cpu is 3.001, and the OfferPolicy allows 3");
}

TEST_F(Judging, AnEmptyAllowListAllowsNobody) {
  policy.spec.allowed_clusters.emplace();
  EXPECT_EQ(Reasons(), "ClusterNotAllowed ClusterNotAllowed");
  policy.spec.allowed_clusters->push_back("a");
  EXPECT_EQ(Reasons(), "Accepted ClusterNotAllowed");
}

TEST_F(Judging, OneClusterHasOneAcceptedOffer) {
  offers[0].spec.cluster_id = "b";
  EXPECT_EQ(Reasons(), "DuplicateCluster Accepted");
}

TEST_F(Judging, OnlyThePolicyApprovesAndOnlyForTheNamedCluster) {
  policy.spec.accept = api::OfferPolicy::Accept::kManual;
  offers[0].status.phase = api::Offer::Phase::kAccepted;
  policy.spec.approved = {{.name = "a", .cluster_id = "other"}, {.name = "b", .cluster_id = "b"}};
  EXPECT_EQ(Reasons(), "AwaitingApproval Accepted");
  EXPECT_EQ(acceptances["a"].phase, api::Offer::Phase::kUndecided);
  policy.spec.refused = policy.spec.approved;
  EXPECT_EQ(Reasons(), "AwaitingApproval RefusedByPolicy");
}

TEST_F(Judging, WithoutANamespaceARefusalCoversAllAndAnApprovalNone) {
  offers[0].meta.ns = "peers";
  policy.spec.accept = api::OfferPolicy::Accept::kManual;
  policy.spec.approved = {{.name = "a", .cluster_id = "a"}};
  policy.spec.refused = {{.ns = "other", .name = "a", .cluster_id = "a"}};
  EXPECT_EQ(Reasons(), "AwaitingApproval AwaitingApproval");
  policy.spec.refused = policy.spec.approved;
  EXPECT_EQ(Reasons(), "RefusedByPolicy AwaitingApproval");
}

TEST_F(Judging, ABrokenOfferIsRefusedAlone) {
  offers[0].errors = {{"spec.prices", "bad"}};
  EXPECT_EQ(Reasons(), "Invalid Accepted");
}

TEST_F(Judging, ABrokenPolicyKeepsIncumbentsAndAdmitsNobody) {
  EXPECT_EQ(Reasons(), "Accepted Accepted");
  policy.errors = {{"spec.allowedServers[0]", "bad"}};
  offers.push_back(MakeOffer("c"));
  EXPECT_EQ(Reasons(), "Accepted Accepted PolicyInvalid");
}

TEST_F(Judging, AResourceOfferNeedsATrustedNamespaceOrAnApprovalAndThenKeepsItsPlace) {
  offers[0].meta.ns = "peers";
  offers[1].meta.ns = "tenant";
  EXPECT_EQ(Reasons(), "Accepted AwaitingApproval");
  policy.spec.approved = {{"tenant", "b", "b"}};
  EXPECT_EQ(Reasons(), "Accepted Accepted");
  policy.spec.approved.clear();
  trusted.clear();
  EXPECT_EQ(Reasons(), "Accepted Accepted");
}

TEST_F(Judging, AnOfferWithNoAdminBehindItTakesNobodysPlace) {
  policy.spec.max_accepted = 1;
  offers[1].meta.ns = "tenant";
  offers[1].spec.cluster_id = "a";
  EXPECT_EQ(Reasons(), "Accepted AwaitingApproval");
}

}  // namespace
}  // namespace berth::offer
