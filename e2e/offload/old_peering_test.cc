// A peering that release 166cefe made, with tokens that never expire.

#include <regex>

#include "base/file.h"
#include "e2e/lab/paths.h"
#include "e2e/offload/fixture.h"
#include "kube/http/base64.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class OldPeering : public OffloadTest {
 protected:
  void SetUp() override {
    OffloadTest::SetUp();
    UnpeerAtTheEnd(id);
    const auto uid = [](const Admin& it) {
      return it.Get("namespace/kube-system", "{.metadata.uid}");
    };
    std::string yaml = ReadFile(lab::SourcePath("e2e/testdata/166cefe-peering.yaml")).value();
    yaml = std::regex_replace(yaml, std::regex("PROVIDER"), id);
    yaml =
        std::regex_replace(yaml, std::regex("IDENTITY"), "home " + uid(home) + " " + uid(provider));
    const size_t middle = yaml.find("# At the consumer");
    ApplyAsBerth(offers, yaml.substr(middle));
    ApplyAsBerth(provider, yaml.substr(0, middle));
    HandOver(provider, link().url(), offers, id);
    HandOver(offers, home_site().cluster->server(), provider.In("berth-system"), "home-on-" + id);

    // That release accepted the offer without this label, so an upgrade finds the node there.
    const std::string ns = "namespace/berth-peer-" + id;
    home({"label", ns, "berth.dev/peer=true"});
    RestartBerth(provider_site());
    ASSERT_EVENTUALLY(home.Condition("node/" + node, "Ready"), StartsWith("True"));
    home({"label", ns, "berth.dev/peer-"});
    RestartBerth(home_site());
  }

 private:
  static void ApplyAsBerth(const Admin& cluster, const std::string& yaml) {
    cluster({"apply", "--server-side", "--field-manager=berth", "--filename=-"}, yaml);
  }

  static void HandOver(const Admin& issuer, const std::string& server, const Admin& holder,
                       const std::string& secret) {
    const auto data = [&](const std::string& key) {
      return issuer.Get("secret/berth-peer-token-old", "{.data." + key + "}");
    };
    ASSERT_EVENTUALLY(data("token"), Not(""));
    const std::string kubeconfig =
        fmt::format(R"({{"apiVersion": "v1", "kind": "Config", "current-context": "peer",
"clusters": [{{"name": "peer", "cluster": {{"server": "{}", "certificate-authority-data": "{}"}}}}],
"contexts": [{{"name": "peer", "context": {{"cluster": "peer", "user": "peer", "namespace": "{}"}}}}],
"users": [{{"name": "peer", "user": {{"token": "{}"}}}}]}})",
                    server, data(R"(ca\.crt)"), kube::DecodeBase64(data("namespace")).value(),
                    kube::DecodeBase64(data("token")).value());
    ApplyAsBerth(holder, fmt::format("---\n{{apiVersion: v1, kind: Secret, metadata: {{name: {}}}, "
                                     "data: {{kubeconfig: {}}}}}",
                                     secret, kube::EncodeBase64(kubeconfig)));
  }
};

TEST_F(OldPeering, ItWorksAsItIsAndPeeringAgainMovesItOverWithoutTouchingTwins) {
  RunPod("before");
  const std::string twin = provider.Get(TwinOf("before"), "{.metadata.uid}");
  const std::string ready_since = R"({..conditions[?(@.type=="Ready")].lastTransitionTime})";
  const std::string was_ready_since = home.Get("node/" + node, ready_since);
  const Admin old_guest = Guest();
  const Admin old_author = Author();
  ASSERT_TRUE(old_guest.Can({"list", "pods"}));

  // While a side has that release's definitions, its Berth would let a new token expire.
  const std::string crd = "crd/offerpolicies.berth.dev";
  const auto move_field = [&](const char* from, const char* to) {
    home({"patch", crd, "--type=json",
          fmt::format(R"(--patch=[{{"op": "move", "from": "{0}/{1}", "path": "{0}/{2}"}}])",
                      "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties", from,
                      to)});
  };
  move_field("drainTimeout", "absent");
  EXPECT_THAT(Berth({"peer", "--consumer=home", "--provider=west", "--provider-id=" + id}).err,
              HasSubstr("--consumer: the Berth there is too old"));
  move_field("absent", "drainTimeout");

  Peer({"--prices=cpu=1", "--wait=false"});
  RunPod("after", "restartPolicy: Never");  // Before the Secret is due to be read again.
  EXPECT_EVENTUALLY(offers.Get("offer/" + id, "{.spec.prices.cpu}"), "1");
  EXPECT_FALSE(old_guest.Can({"list", "pods"}));
  EXPECT_FALSE(old_author.Can({"patch", "resourceoffers.sharing.liqo.io/" + id}));
  EXPECT_THAT(provider.Names("serviceaccounts,secrets"), Not(HasSubstr("berth-peer")));
  EXPECT_THAT(offers.Names("secrets"), Not(HasSubstr("token-old")));
  EXPECT_THAT(offers.Kubeconfig(id), HasSubstr("renewAt"));
  EXPECT_EQ(provider.Get("share/home-on-" + id, "{.spec.percentage}"), "100");
  EXPECT_EQ(provider.Get(TwinOf("before"), "{.metadata.uid}"), twin);
  EXPECT_EQ(home.Get("node/" + node, ready_since), was_ready_since);
}

}  // namespace
}  // namespace berth::e2e
