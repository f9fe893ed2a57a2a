#include "controllers/offer/peer_token.h"

#include <gmock/gmock.h>

#include "api/time.h"

namespace berth::offer {
namespace {

class PeerTokens : public testing::Test {
 protected:
  Result<PeerToken> Granted(const std::string& expiry, const std::string& token = "t0ken") const {
    return TokenInReply(
        fmt::format(R"({{"metadata": {{"creationTimestamp": "2030-01-01T00:00:00Z"}},
        "status": {{"token": "{}", "expirationTimestamp": "{}"}}}})",
                    token, expiry),
        order_, now_);
  }

  std::string Stored() const {
    return KubeconfigWith({.endpoint = {kube::Url::Parse("https://peer").value(), "ca"}},
                          Granted("2030-01-02T00:00:00Z").value());
  }

  const TokenOrder order_{"access", "berth-peer-1", std::chrono::hours(24), "home", "west"};
  const Time now_ = api::ParseTime("2030-01-01T05:00:00Z").value();  // The peer's clock is behind.
};

TEST_F(PeerTokens, OneIsDueAfterAThirdOfWhatWasGrantedByOurOwnClock) {
  const PeerToken token = Granted("2030-01-01T03:00:00Z").value();
  EXPECT_EQ(token.renew_at, now_ + std::chrono::hours(1));
  EXPECT_EQ(token.expires_at, now_ + std::chrono::hours(3));
}

TEST_F(PeerTokens, APeerCanNeitherKeepUsRenewingNorPutOffARenewal) {
  EXPECT_EQ(Granted("2020-01-01T00:00:00Z")->renew_at, now_ + std::chrono::seconds(30));
  EXPECT_EQ(Granted("2040-01-01T00:00:00Z")->renew_at, now_ + std::chrono::hours(8));
}

TEST_F(PeerTokens, AReplyWithoutAUsableTokenIsRefusedAndNotQuoted) {
  for (const std::string& token :
       {std::string(), std::string(R"(hush\r\nHost: a)"), std::string(1 << 20, 'a')}) {
    EXPECT_EQ(Granted("2030-01-02T00:00:00Z", token).error().message,
              "the reply holds no token that expires");
  }
  EXPECT_FALSE(Granted("never"));
  EXPECT_EQ(TokenInReply("hush", order_, now_).error().message, "the reply is not JSON");
}

TEST_F(PeerTokens, AKubeconfigKeepsAllThatARenewalNeeds) {
  EXPECT_EQ(TokenInKubeconfig(Stored()), Granted("2030-01-02T00:00:00Z").value());
}

TEST_F(PeerTokens, AKubeconfigThatWasEditedIsNotOursToRenew) {
  for (const auto& [ours, theirs] : {std::pair<std::string, std::string>("t0ken", "my-own"),
                                     {"berth.dev/renewal", "example.com/other"},
                                     {"berth-peer-1", "../other"},
                                     {"west", "west; reboot"},
                                     {"86400", "1"}}) {
    std::string kubeconfig = Stored();
    kubeconfig.replace(kubeconfig.find(ours), ours.size(), theirs);
    EXPECT_EQ(TokenInKubeconfig(kubeconfig), std::nullopt) << theirs;
  }
}

}  // namespace
}  // namespace berth::offer
