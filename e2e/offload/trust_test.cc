// What each side's credentials, and callers of the kubelet endpoint, can and cannot do.

#include "e2e/offload/fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Trust : public OffloadTest {};

TEST_F(Trust, CredentialsReachOneNamespaceAndCannotAcceptTheirOwnOffer) {
  home.Apply(
      "{apiVersion: berth.dev/v1alpha1, kind: OfferPolicy, metadata: {name: default}, "
      "spec: {acceptPolicy: Manual}}");
  Peer();
  const Admin author = Author();
  const Admin guest = Guest();
  EXPECT_TRUE(author.Can({"patch", "resourceoffers.sharing.liqo.io/" + id}));
  EXPECT_TRUE(guest.Can({"create", "pods"}));
  EXPECT_FALSE(
      author.Can({"patch", "resourceoffers.sharing.liqo.io/" + id, "--subresource=status"}));
  EXPECT_FALSE(author.Can({"create", "resourceoffers.sharing.liqo.io/another"}));
  EXPECT_FALSE(guest.Can({"get", "secrets"}));
  EXPECT_THAT(Berth({"peer", "--consumer=home", "--provider=west", "--provider-id=" + id,
                     "--consumer-id=other"})
                  .err,
              HasSubstr(R"(another peering, whose consumer's id is "home")"));
  // Elsewhere, they have the rights of any account at all.
  for (const auto& [user, admin] : {std::pair(author, home), {guest, provider}}) {
    const lab::Arguments list = {"auth", "can-i", "--list"};
    lab::Arguments as_nobody = list;
    as_nobody.emplace_back("--as=system:serviceaccount:default:nobody");
    EXPECT_EQ(user.In("default")(list), admin.In("default")(as_nobody));
  }

  EXPECT_EQ(home.Names("node/" + node), "");
  EXPECT_THAT(Berth({"approve", id}).out, StartsWith("approved ResourceOffer"));
  EXPECT_EVENTUALLY(home.Condition("node/" + node, "Ready"), StartsWith("True"));
  EXPECT_THAT(Berth({"refuse", id}).out, StartsWith("refused ResourceOffer"));
  EXPECT_EVENTUALLY(home.Names("node/" + node), "");
  EXPECT_THAT(Berth({"approve", "nobody"}).err, HasSubstr(R"(no offer named "nobody")"));
}

TEST_F(Trust, ABrokenKubeconfigStopsNewPodsAndRotatingMendsItWithoutTouchingTheOld) {
  Peer();
  RunPod("old");
  const std::string twin = provider.Names("pods");
  const Admin old_guest = Guest();
  offers({"patch", "secret/" + id, R"(--patch={"stringData": {"kubeconfig": "nonsense"}})"});
  ASSERT_EVENTUALLY(offers.Condition("offer/" + id, "Ready"),
                    StartsWith("False KubeconfigRefused"));
  home.Apply(Pod("new", "2", "nodeName: " + node));
  ASSERT_EVENTUALLY(home.Get("pod/new", "{.status.reason}"), "PeerUnreachable");
  EXPECT_EQ(provider.Names("pods"), twin);

  Peer({"--percentage=100", "--rotate"});
  EXPECT_EVENTUALLY(home.Get("pods", "{.items[*].status.phase}"), "Running Running");
  EXPECT_THAT(provider.Names("pods"), HasSubstr(twin));
  EXPECT_FALSE(old_guest.Can({"list", "pods"}));
}

TEST_F(Trust, PeeringAgainChangesOnlyWhatItIsToldTo) {
  Peer({"--percentage=50", "--prices=cpu=1", "--node-selector=kubernetes.io/os=linux",
        "--pod-security=restricted"});
  const auto again = [&](const std::string& flag, const std::string& provider_id) {
    return Berth({"peer", "--consumer=home", "--provider=west", "--provider-id=" + provider_id,
                  "--wait=false", flag});
  };
  const auto terms = [&] {
    return provider.Get("share/home-on-" + id, "{.spec['percentage', 'nodeSelector']}") +
           provider.Get("namespace/" + twin_namespace, "{.metadata.labels}") +
           provider.Get("quota/berth-share", "{.spec}");
  };
  const std::string old_terms = terms();
  const std::string old_kubeconfig = offers.Kubeconfig(id);
  EXPECT_EQ(again("--rotate", id).err, "");
  EXPECT_THAT(offers.Kubeconfig(id), AllOf(testing::Ne(old_kubeconfig), HasSubstr(link().url())));
  EXPECT_EQ(terms(), old_terms);
  EXPECT_EQ(provider.Get("share/home-on-" + id, "{.spec.prices.cpu}"), "1");

  EXPECT_EQ(again("--prices=none", id).err, "");
  EXPECT_EQ(terms(), old_terms);
  EXPECT_EQ(provider.Get("share/home-on-" + id, "{.spec.prices}"), "");
  EXPECT_THAT(again("--rotate", "mistyped").err, HasSubstr("has no CapacityShare"));
}

TEST_F(Trust, TheKubeletEndpointAnswersOnlyTheAuthorised) {
  Peer();
  RunPod("app");
  const lab::Scratch& files = home_site().cluster->files();
  const auto ask = [&](const lab::Arguments& credentials) {
    lab::Arguments curl = {"curl",
                           "--silent",
                           "--insecure",
                           "--noproxy",
                           "*",
                           "--write-out",
                           " %{http_code}",
                           fmt::format("https://127.0.0.1:{}/containerLogs/{}/app/app",
                                       home.Get("node/" + node, "{..kubeletEndpoint.Port}"), id)};
    curl.insert(curl.end(), credentials.begin(), credentials.end());
    return lab::RunCommand(curl).value().out;
  };
  const auto as = [](const lab::Scratch& folder, const std::string& name) {
    return lab::Arguments{"--cert", folder / (name + ".crt"), "--key", folder / (name + ".key")};
  };
  EXPECT_EQ(ask({}), "a client certificate is required 401");
  EXPECT_EQ(ask(as(files, "api-server")), R"("api-server" may not get nodes/proxy 403)");
  EXPECT_EQ(ask(as(provider_site().cluster->files(), "kubelet-client")), " 000")
      << "another cluster's authority signed it";
}

}  // namespace
}  // namespace berth::e2e
