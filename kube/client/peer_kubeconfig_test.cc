#include "kube/client/peer_kubeconfig.h"

#include <gmock/gmock.h>

#include "kube/http/testing.h"

namespace berth::kube {
namespace {

using testing::HasSubstr;

const std::string kPeerCluster = "server: 'https://peer.test', certificate-authority-data: Y2E=";

Result<ClientConfig> ParsePeer(const std::string& cluster, const std::string& user = "token: t",
                               Loopback loopback = Loopback::kDeny) {
  return ParsePeerKubeconfig(fmt::format(R"(
current-context: c
contexts: [{{name: c, context: {{cluster: c, user: u, namespace: tenant}}}}]
clusters: [{{name: c, cluster: {{{}}}}}]
users: [{{name: u, user: {{{}}}}}])",
                                         cluster, user),
                             loopback);
}

TEST(PeerKubeconfig, InlineCredentialsAndAnHttpsServerAreEnough) {
  const ClientConfig config = ParsePeer(kPeerCluster + ", insecure-skip-tls-verify: false").value();
  EXPECT_EQ(config.endpoint.url.ToString(), "https://peer.test:443");
  EXPECT_EQ(config.endpoint.authorities, "ca");
  EXPECT_EQ(config.user.token, "t");
  EXPECT_EQ(config.ns, "tenant");
  EXPECT_GE(config.limits.max_bytes / config.page_size, 256 << 10) << "room for each pod of a page";
}

TEST(PeerKubeconfig, EveryOtherFieldIsRefusedByNameWithoutItsValue) {
  const auto refuses = [](const std::string& field) {
    return AllOf(HasSubstr(field + ": is not allowed"), Not(HasSubstr("hush")));
  };
  for (const std::string field :
       {"exec", "auth-provider", "tokenFile", "client-certificate", "client-key", "as", "as-groups",
        "username", "password", "novel"}) {
    EXPECT_THAT(ErrorOf(ParsePeer(kPeerCluster, "token: t, " + field + ": hush")), refuses(field));
  }
  for (const std::string field :
       {"proxy-url", "certificate-authority", "insecure-skip-tls-verify"}) {
    EXPECT_THAT(ErrorOf(ParsePeer(kPeerCluster + ", " + field + ": hush")), refuses(field));
  }
}

TEST(PeerKubeconfig, NothingThatIsMissingHasADefault) {
  EXPECT_THAT(ErrorOf(ParsePeerKubeconfig("", Loopback::kDeny)), HasSubstr("current-context"));
  EXPECT_THAT(ErrorOf(ParsePeer("server: 'https://a'")), HasSubstr("authority-data: is required"));
  EXPECT_THAT(ErrorOf(ParsePeer(kPeerCluster, "")), HasSubstr("needs a token"));
}

TEST(PeerKubeconfig, TheServerIsHttpsWithoutUserInfo) {
  EXPECT_THAT(ErrorOf(ParsePeer("server: 'http://a'")), HasSubstr("must start with https://"));
  EXPECT_THAT(ErrorOf(ParsePeer("server: 'https://me:pw@a'")), HasSubstr("user name or password"));
}

// Only the check itself is called: nothing is dialled.
TEST(PeerKubeconfig, LoopbackNeedsConsentAndLinkLocalIsNeverAllowed) {
  const auto allows = [](Loopback loopback, const char* address) {
    const ClientConfig config = ParsePeer(kPeerCluster, "token: t", loopback).value();
    return config.endpoint.check_address(*IpAddress::Parse(address)).has_value();
  };
  EXPECT_TRUE(allows(Loopback::kDeny, "192.0.2.1"));
  for (const char* address : {"127.0.0.2", "0.0.0.0", "::", "::1", "::ffff:127.0.0.1"}) {
    EXPECT_FALSE(allows(Loopback::kDeny, address)) << address;
    EXPECT_TRUE(allows(Loopback::kAllow, address)) << address;
  }
  for (const char* address : {"169.254.0.1", "::ffff:169.254.0.1", "fe80::1", "224.0.0.1"}) {
    EXPECT_FALSE(allows(Loopback::kAllow, address)) << address;
  }
}

}  // namespace
}  // namespace berth::kube
