// A virtual node's readiness, and how little Berth trusts a peer's kubeconfig.

#include <filesystem>

#include "base/file.h"
#include "e2e/fixture/offer_fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Peers : public OfferTest {
 protected:
  Peers() : OfferTest({.peer_cluster = true, .processes = true}) {}

  std::string Readiness(const std::string& offer = "east") const {
    return Condition("offer/" + offer, "Ready");
  }
};

TEST_F(Peers, ANodeIsReadyOnlyWhileItsPeerAnswers) {
  SetKubeconfig("east", PeerKubeconfig());
  Apply(Offer("east"));
  ASSERT_EVENTUALLY(Readiness(), StartsWith("True"));
  const std::string uid = Get("node/liqo-east", "{.metadata.uid}");

  peer().StopApiServer();
  ASSERT_EVENTUALLY(Condition("node/liqo-east", "Ready"), StartsWith("False PeerUnreachable"));
  ASSERT_TRUE(peer().StartApiServer());
  EXPECT_EVENTUALLY(Readiness(), StartsWith("True"));
  EXPECT_EQ(Get("node/liqo-east", "{.metadata.uid}"), uid);
}

TEST_F(Peers, AKubeconfigIsReloadedAndNeverShown) {
  Apply(Offer("east"));
  ASSERT_EVENTUALLY(Readiness(), StartsWith("False KubeconfigMissing"));
  EXPECT_FALSE(Exists("node/liqo-east")) << "a cloud would delete a node that is not Ready";
  SetKubeconfig("east", PeerKubeconfig());
  ASSERT_EVENTUALLY(Readiness(), StartsWith("True"));
  SetKubeconfig("east", peer().KubeconfigWith("stale-secret"));
  ASSERT_EVENTUALLY(Readiness(), StartsWith("False CredentialsRejected"));

  ASSERT_EVENTUALLY(Events("offer/east"), HasSubstr("CredentialsRejected"));
  const std::string shown =
      Events("offer/east") + Get("offer/east", "{}") + ReadFile(berth().log()).value();
  EXPECT_THAT(shown, AllOf(Not(HasSubstr("stale-secret")), Not(HasSubstr(peer().admin_token()))));
}

TEST_F(Peers, AKubeconfigMayNeitherRunAProgramNorReadAFile) {
  const std::filesystem::path marker = peer().files() / "marker";
  const std::filesystem::path token = peer().files().Write("token", peer().admin_token()).value();
  // The user is the last entry of the lab's kubeconfig.
  SetKubeconfig(
      "runner",
      PeerKubeconfig() + fmt::format("    exec: {{apiVersion: client.authentication.k8s.io/v1, "
                                     "command: touch, args: [{}]}}",
                                     marker.string()));
  SetKubeconfig("reader", peer().KubeconfigWith("") + "    tokenFile: " + token.string());
  Apply(Offer("runner"));
  Apply(Offer("reader"));

  EXPECT_EVENTUALLY(Readiness("runner"),
                    AllOf(StartsWith("False KubeconfigRefused"), HasSubstr("exec")));
  EXPECT_EVENTUALLY(Readiness("reader"),
                    AllOf(StartsWith("False KubeconfigRefused"), HasSubstr("tokenFile")));
  EXPECT_FALSE(std::filesystem::exists(marker));
}

TEST_F(Peers, AnOfferCannotBorrowASecretFromAnotherNamespace) {
  SetKubeconfig("east", PeerKubeconfig());
  Apply(Offer("east", {.kind = "Advertisement", .secret_namespace = ns()}));
  Apply(Offer("west", {.secret_namespace = "berth-system"}));
  EXPECT_EVENTUALLY(Condition("adv/east", "Ready"),
                    AllOf(StartsWith("False KubeconfigRefused"), HasSubstr("berth-system")));
  EXPECT_EVENTUALLY(Readiness("west"),
                    AllOf(StartsWith("False KubeconfigRefused"), HasSubstr(ns())));
}

TEST_F(Peers, TheAllowListAppliesToWhatANameResolvesTo) {
  std::string kubeconfig = PeerKubeconfig();
  const std::string_view address = "127.0.0.1";
  SetKubeconfig("east", kubeconfig.replace(kubeconfig.find(address), address.size(), "localhost"));
  SetPolicy("allowedServers: [127.0.0.1]");
  Apply(Offer("east"));
  ASSERT_EVENTUALLY(Readiness(), StartsWith("True"));

  SetPolicy("allowedServers: [127.0.1.0/24]");
  EXPECT_EVENTUALLY(Readiness(), StartsWith("False ServerNotAllowed"));
}

}  // namespace
}  // namespace berth::e2e
