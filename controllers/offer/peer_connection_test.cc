#include "controllers/offer/peer_connection.h"

#include <gmock/gmock.h>

namespace berth::offer {
namespace {

// Nothing here sends a request.
class PeerConnections : public testing::Test {
 protected:
  std::shared_ptr<kube::Client> Adopt(const std::string& server, const std::string& ns,
                                      const std::string& token) {
    const std::string kubeconfig = KubeconfigWith(
        {.endpoint = {kube::Url::Parse(server).value(), authority_}, .ns = ns}, {.text = token});
    (void)connection_.Adopt({kubeconfig}, kube::Client::For);
    return connection_.client();
  }

 private:
  const std::string authority_ =
      kube::CreateAuthority({"ca", {}, Now(), Now() + std::chrono::hours(1)})->certificate;
  const std::unique_ptr<kube::Client> home_ =
      kube::Client::For({.endpoint = {kube::Url::Parse("https://127.0.0.1").value(), authority_}})
          .value();
  PeerConnection connection_{*home_, {"offers", "west"}, kube::Loopback::kAllow};
};

// A kubelet lists its twins again whenever it is given another client.
TEST_F(PeerConnections, ANewTokenKeepsTheClient) {
  const auto client = Adopt("https://127.0.0.1:1", "twins", "first");
  ASSERT_NE(client, nullptr);
  EXPECT_EQ(Adopt("https://127.0.0.1:1", "twins", "second"), client);
  EXPECT_EQ(client->config().user.token, "second");
}

TEST_F(PeerConnections, ATokenForElsewhereNeverGoesToTheOldServer) {
  const auto client = Adopt("https://127.0.0.1:1", "twins", "first");
  const auto moved = Adopt("https://127.0.0.1:2", "twins", "second");
  EXPECT_NE(moved, client);
  EXPECT_EQ(client->config().user.token, "first");
  EXPECT_NE(Adopt("https://127.0.0.1:2", "others", "second"), moved);
  EXPECT_EQ(Adopt("https://127.0.0.1:2", "others", ""), nullptr);
}

}  // namespace
}  // namespace berth::offer
