// An offer's life: the verdict, the virtual node, expiry and teardown.

#include "e2e/fixture/offer_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Ne;
using testing::Not;
using testing::StartsWith;

class Offers : public OfferTest {
 protected:
  Offers() : OfferTest({.peer_cluster = true}) {}

  std::string LeaseField(const std::string& node, const std::string& json_path) const {
    return Kubectl({"get", "lease", node, "--namespace=kube-node-lease", "--ignore-not-found",
                    "--output=jsonpath=" + json_path});
  }

  void BindPodTo(std::string_view node) const {
    Apply(fmt::format(R"(
apiVersion: v1
kind: Pod
metadata: {{name: guest, labels: {{app: guest}}}}
spec:
  nodeName: {}
  tolerations: [{{operator: Exists}}]
  containers: [{{name: app, image: app}}])",
                      node));
  }
};

class OffersAcrossRestarts : public OfferTest {
 protected:
  OffersAcrossRestarts() : OfferTest({.peer_cluster = true, .processes = true}) {}
};

TEST_F(Offers, OneBecomesAReadyNodeOneIsRefusedAndTheFirstExpiresWithItsNode) {
  SetPolicy("maxPrices: {cpu: 2}");
  SetKubeconfig("east", PeerKubeconfig());
  Apply(Offer("east"));
  Apply(Offer("dear", {.kind = "Advertisement", .cpu_price = "2.5"}));

  ASSERT_EVENTUALLY(Condition("offer/east", "Ready"), StartsWith("True"));
  EXPECT_THAT(Condition("node/liqo-east", "Ready"), StartsWith("True"));
  EXPECT_EQ(Get("offer/east", "{.status['resourceOfferStatus', 'vkCreated']}"), "Accepted true");
  EXPECT_EQ(Get("offer/east", "{.status['vnodeReference', 'vkReference'].name}"),
            "liqo-east berth");
  EXPECT_EQ(Get("node/liqo-east", "{.status.allocatable['cpu', 'memory', 'pods']}"), "8 32Gi 110");
  EXPECT_EQ(Get("node/liqo-east", "{.status.images[*].names[*]}"), "app");
  EXPECT_EVENTUALLY(Get("node/liqo-east", "{.status.nodeInfo.kubeletVersion}"), StartsWith("v1."));
  EXPECT_EVENTUALLY(Get("node/liqo-east", "{.spec.taints[*]['key', 'effect']}"),
                    "virtual-node.liqo.io/not-allowed NoExecute");

  ASSERT_EVENTUALLY(Get("adv/dear", "{.status.advertisementStatus}"), "Refused");
  EXPECT_EVENTUALLY(Events("adv/dear"), HasSubstr("PriceTooHigh: The price of cpu is 2.5"));
  EXPECT_FALSE(Exists("node/liqo-dear"));
  EXPECT_EVENTUALLY(Get("offerpolicy/default", "{.status.accepted}"), "1");

  BindPodTo("liqo-east");
  Apply(Offer("east", {.lifetime = 2s}));
  ASSERT_EVENTUALLY(Condition("offer/east", "Accepted"), StartsWith("False Expired"));
  ASSERT_EVENTUALLY(Get("offer/east", "{.metadata.finalizers}"), "");
  EXPECT_FALSE(Exists("pod/guest"));
  EXPECT_FALSE(Exists("node/liqo-east"));
  EXPECT_EQ(LeaseField("liqo-east", "{.metadata.name}"), "");
  EXPECT_EQ(Get("offer/east", "{.status.vkCreated}{.status.vnodeReference}"), "false");

  Apply(Offer("east"));
  EXPECT_EVENTUALLY(Condition("node/liqo-east", "Ready"), StartsWith("True"));
}

TEST_F(Offers, ADisruptionBudgetHoldsUpADrainButNotForEver) {
  SetKubeconfig("east", PeerKubeconfig());
  Apply(Offer("east"));
  ASSERT_EVENTUALLY(Exists("node/liqo-east"), true);
  BindPodTo("liqo-east");
  // A budget protects only pods that run.
  Kubectl({"patch", "pod/guest", "--subresource=status",
           R"(--patch={"status": {"phase": "Running"}})"});
  Kubectl({"create", "poddisruptionbudget", "guest", "--selector=app=guest", "--min-available=1"});
  ASSERT_EVENTUALLY(Get("pdb/guest", "{.status.expectedPods}"), "1");

  Kubectl({"annotate", "offer/east", "berth.dev/drain=now"});
  Kubectl({"delete", "offer/east", "--wait=false"});
  // The status is written after the first round of evictions.
  ASSERT_EVENTUALLY(Condition("offer/east", "Accepted"), StartsWith("False Withdrawn"));
  EXPECT_EQ(Get("node/liqo-east", "{.spec.unschedulable}"), "true");
  EXPECT_EQ(Get("pod/guest", "{.metadata.name}{.metadata.deletionTimestamp}"), "guest");

  Kubectl({"annotate", "node/liqo-east", "--overwrite",
           "berth.dev/drain-started=" + api::FormatTime(Now() - 1min)});
  ASSERT_EVENTUALLY(Exists("offer/east"), false);
  EXPECT_FALSE(Exists("pod/guest"));
  EXPECT_FALSE(Exists("node/liqo-east"));
}

TEST_F(OffersAcrossRestarts, AnIncumbentOutlastsARestartAndItsPlaceThenGoesToTheCheapest) {
  SetKubeconfig("first", PeerKubeconfig());
  SetKubeconfig("cheaper", PeerKubeconfig());
  SetPolicy("maxAccepted: 1");
  Apply(Offer("first", {.cpu_price = "9"}));
  ASSERT_EVENTUALLY(Get("offer/first", "{.status.vkCreated}"), "true");
  const std::string node_uid = Get("node/liqo-first", "{.metadata.uid}");
  Apply(Offer("older", {.cpu_price = "3"}));
  Apply(Offer("cheaper", {.cpu_price = "2"}));
  Apply(Offer("middling", {.kind = "Advertisement", .cpu_price = "2.5"}));

  RestartBerth();
  Apply(Offer("latest", {.cpu_price = "4"}));
  ASSERT_EVENTUALLY(Condition("offer/latest", "Accepted"), StartsWith("False LimitReached"));
  EXPECT_EQ(Get("node/liqo-first", "{.metadata.uid}{.spec.unschedulable}"), node_uid);

  Kubectl({"delete", "offer/first"});
  EXPECT_FALSE(Exists("node/liqo-first"));
  EXPECT_EVENTUALLY(Exists("node/liqo-cheaper"), true);
  EXPECT_THAT(Condition("offer/older", "Accepted"), StartsWith("False LimitReached"));
}

TEST_F(Offers, UnderManualOnlyThePolicyApproves) {
  SetKubeconfig("east", PeerKubeconfig());
  SetPolicy("acceptPolicy: Manual");
  Apply(Offer("east"));
  ASSERT_EVENTUALLY(Condition("offer/east", "Accepted"), StartsWith("Unknown AwaitingApproval"));

  Kubectl({"patch", "offer/east", "--subresource=status", "--type=merge",
           R"(--patch={"status": {"resourceOfferStatus": "Accepted"}})"});
  ASSERT_EVENTUALLY(Get("offer/east", "{.status.resourceOfferStatus}"), "");
  EXPECT_FALSE(Exists("node/liqo-east"));

  const std::string east = fmt::format("[{{namespace: {}, name: east, clusterId: east}}]", ns());
  SetPolicy("acceptPolicy: Manual, approved: " + east);
  ASSERT_EVENTUALLY(Exists("node/liqo-east"), true);
  SetPolicy("acceptPolicy: Manual, refused: " + east);
  EXPECT_EVENTUALLY(Exists("node/liqo-east"), false);
}

TEST_F(OffersAcrossRestarts, ATenantCannotMakeANodeAppearButOneThatExistsStays) {
  SetKubeconfig("old", PeerKubeconfig());
  SetKubeconfig("mine", PeerKubeconfig());
  Apply(Offer("old"));
  ASSERT_EVENTUALLY(Exists("node/liqo-old"), true);
  Kubectl({"label", "namespace", ns(), "berth.dev/peer-"});
  Kubectl({"create", "role", "offers", "--verb=*",
           "--resource=resourceoffers.sharing.liqo.io,resourceoffers.sharing.liqo.io/status"});
  Kubectl({"create", "rolebinding", "offers", "--role=offers", "--user=tenant"});
  Kubectl({"create", "rolebinding", "edit", "--clusterrole=edit", "--user=tenant"});

  Kubectl({"--as=tenant", "apply", "--filename=-"}, Offer("mine"));
  ASSERT_EVENTUALLY(Condition("offer/mine", "Accepted"), StartsWith("Unknown AwaitingApproval"));
  StopBerth();
  Kubectl({"--as=tenant", "patch", "offer/mine", "--subresource=status", "--type=merge",
           R"(--patch={"status": {"resourceOfferStatus": "Accepted", "conditions": null}})"});
  EXPECT_THAT(RefusalOf({"--as=tenant", "label", "namespace", ns(), "berth.dev/peer=true"}),
              HasSubstr("forbidden"));
  RestartBerth();
  ASSERT_EVENTUALLY(Condition("offer/mine", "Accepted"), StartsWith("Unknown AwaitingApproval"));
  EXPECT_FALSE(Exists("node/liqo-mine"));
  EXPECT_EQ(Get("node/liqo-old", "{.metadata.name}{.spec.unschedulable}"), "liqo-old");
  EXPECT_THAT(Condition("offer/old", "Accepted"), StartsWith("True"));

  Kubectl({"label", "namespace", ns(), "berth.dev/peer=true"});
  EXPECT_EVENTUALLY(Exists("node/liqo-mine"), true);
}

class MissingKinds : public OfferTest {
 protected:
  MissingKinds() : OfferTest({.simulated_nodes = true, .processes = true}) {}

  void TearDown() override {
    if (!IsSkipped()) Install();
    OfferTest::TearDown();
  }

  void Install() const {
    Kubectl({"apply", "--server-side", "--force-conflicts", "-k", lab::SourcePath("crds")});
    Kubectl({"wait", "--for=condition=Established", "crd", "--all"});
  }

  void ExpectAPodIsBound(const std::string& name) const {
    Kubectl({"run", name, "--image=app", R"(--overrides={"spec": {"schedulerName": "berth"}})"});
    EXPECT_EVENTUALLY(Get("pod/" + name, "{.spec.nodeName}"), "n1");
  }
};

TEST_F(MissingKinds, NeverStopSchedulingAndWorkOnceTheyAreInstalled) {
  AddNode("n1");
  Kubectl({"delete", "crd", "advertisements.sharing.liqo.io", "resourceoffers.sharing.liqo.io",
           "offerpolicies.berth.dev", "capacityshares.berth.dev", "reservationpolicies.berth.dev"});
  ExpectAPodIsBound("while-running");
  RestartBerth();
  ExpectAPodIsBound("after-a-restart");

  Install();
  Apply(
      "{apiVersion: berth.dev/v1alpha1, kind: OfferPolicy, metadata: {name: default}, "
      "spec: {acceptPolicy: Manual}}\n---" +
      Offer("east") + "---" + Offer("west", {.kind = "Advertisement"}));
  EXPECT_EVENTUALLY(Condition("offer/east", "Accepted"), StartsWith("Unknown AwaitingApproval"));
  EXPECT_EVENTUALLY(Condition("adv/west", "Accepted"), StartsWith("Unknown AwaitingApproval"));
}

TEST_F(Offers, ANodeGetsOnlyAllowedLabelsAndKeepsWhatAnAdminSet) {
  SetKubeconfig("east", PeerKubeconfig());
  Apply(Offer("east", {.labels = "{disk: ssd, node-role.kubernetes.io/control-plane: ''}"}));
  ASSERT_EVENTUALLY(Get("node/liqo-east", "{.metadata.labels}"),
                    AllOf(HasSubstr(R"("disk":"ssd")"), Not(HasSubstr("node-role"))));
  Kubectl({"label", "node/liqo-east", "team=admins"});
  Kubectl({"cordon", "liqo-east"});

  Apply(Offer("east", {.labels = "{team: peer, gpu: large}"}));
  ASSERT_EVENTUALLY(Get("node/liqo-east", "{.metadata.labels.gpu}"), "large");
  EXPECT_EQ(Get("node/liqo-east", "{.metadata.labels.disk}{.metadata.labels.team}"), "admins");
  EXPECT_EQ(Get("node/liqo-east", "{.spec.unschedulable}"), "true");
}

TEST_F(Offers, ADeletedNodeComesBackAndOwnsItsLease) {
  SetKubeconfig("east", PeerKubeconfig());
  Apply(Offer("east"));
  ASSERT_EVENTUALLY(LeaseField("liqo-east", "{.spec.holderIdentity}"), "liqo-east");
  Kubectl({"delete", "node/liqo-east", "--wait=false"});
  ASSERT_EVENTUALLY(Exists("node/liqo-east"), true);
  EXPECT_EVENTUALLY(LeaseField("liqo-east", "{.metadata.ownerReferences[*].uid}"),
                    Get("node/liqo-east", "{.metadata.uid}"));
}

TEST_F(OffersAcrossRestarts, ANodeThatWentWhileBerthWasDownComesBackWithoutItsPeer) {
  SetKubeconfig("east", PeerKubeconfig());
  Apply(Offer("east"));
  ASSERT_EVENTUALLY(Condition("offer/east", "Ready"), StartsWith("True"));
  StopBerth();
  Kubectl({"delete", "node/liqo-east", "secret/east"});
  RestartBerth();
  EXPECT_EVENTUALLY(Condition("node/liqo-east", "Ready"), StartsWith("False KubeconfigMissing"));
}

TEST_F(Offers, ANodeThatBerthDidNotCreateIsNeitherAdoptedNorRemoved) {
  Apply(R"({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "liqo-east"}})");
  Apply(Offer("east"));
  ASSERT_EVENTUALLY(Condition("offer/east", "Ready"), StartsWith("False NodeNameTaken"));
  Kubectl({"delete", "offer/east"});
  EXPECT_EQ(Get("node/liqo-east", "{.metadata.name}{.metadata.labels}{.spec.unschedulable}"),
            "liqo-east");
}

TEST_F(OffersAcrossRestarts, ANodeWhoseOfferWentWhileBerthWasDownIsSwept) {
  SetKubeconfig("east", PeerKubeconfig());
  Apply(Offer("east"));
  ASSERT_EVENTUALLY(Exists("node/liqo-east"), true);
  StopBerth();
  Kubectl({"patch", "offer/east", "--type=merge", R"(--patch={"metadata": {"finalizers": []}})"});
  Kubectl({"delete", "offer/east"});
  RestartBerth();
  EXPECT_EVENTUALLY(Exists("node/liqo-east"), false);
}

TEST_F(Offers, AHeartbeatRewritesNeitherTheNodeNorTheOffer) {
  SetKubeconfig("east", PeerKubeconfig());
  Apply(Offer("east", {.labels = "{disk: ssd}"}));
  ASSERT_EVENTUALLY(Condition("offer/east", "Ready"), StartsWith("True"));
  ASSERT_EVENTUALLY(Get("node/liqo-east", "{.spec.taints}"), Not(HasSubstr("not-ready")));
  const auto versions = [&] {
    return Get("offer/east", "{.metadata.resourceVersion} ") +
           Get("node/liqo-east", "{.metadata.resourceVersion}");
  };
  const std::string before = versions();
  const std::string renewed = LeaseField("liqo-east", "{.spec.renewTime}");
  ASSERT_EVENTUALLY(LeaseField("liqo-east", "{.spec.renewTime}"), Ne(renewed));
  EXPECT_EQ(versions(), before);
}

TEST_F(Offers, TheWebhookNamesABadField) {
  EXPECT_THAT(RefusalToApply(Offer("east", {.cpu_price = "-1"})),
              AllOf(HasSubstr("spec.prices"), HasSubstr("must not be negative")));
  EXPECT_THAT(RefusalToApply(R"(
apiVersion: berth.dev/v1alpha1
kind: OfferPolicy
metadata: {name: default}
spec: {allowedServers: [example.com]})"),
              HasSubstr("spec.allowedServers[0]"));
}

}  // namespace
}  // namespace berth::e2e
