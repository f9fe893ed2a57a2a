// Berth's image and manifests on a real kubelet.

#include "base/text.h"
#include "e2e/install/fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class Deployed : public InstallTest {
 protected:
  // Keeps changing a Reservation, which takes the webhook, until `replaced` pods have gone and two
  // replicas are available. Every apply must succeed.
  void ApplyUntilGone(const std::string& replaced) {
    lab::Arguments get = {"get", "pods", "--ignore-not-found", "--output=name"};
    for (const std::string_view pod : Split(replaced, ' ')) get.emplace_back(pod);
    int millicores = 0;
    EXPECT_TRUE(lab::WaitUntil([&] {
      Apply(ReservationFor("restless", fmt::format("{}m", ++millicores % 10 + 1)));
      return AtHome(get).empty() && AtHome({"get", "deployment/berth",
                                            "--output=jsonpath={.status.readyReplicas}"}) == "2";
    }));
  }

  // Holds so much that a pod of the same size has no other room.
  void HoldMostOfTheNode() {
    most_ = ShareOfTheNode(55);
    Apply(ReservationFor("owner", most_));
    ASSERT_EVENTUALLY(Get("rsv/owner", "{.status.phase}"), "Held");
    Apply(Sleeper("stranger", most_));
    ASSERT_EVENTUALLY(Condition("pod/stranger", "PodScheduled"), HasSubstr("reserved"));
  }

  void ExpectTheOwnerAloneToGetIn() const {
    Apply(Sleeper("owner", most_));
    EXPECT_EVENTUALLY(Get("pod/owner", "{.status.phase}"), "Running");
    EXPECT_EVENTUALLY(Get("rsv/owner", "{.status.phase} {.status.slots[0].pod.name}"),
                      "Claimed owner");
    EXPECT_EQ(Get("pod/stranger", "{.spec.nodeName}"), "");
  }

  bool Can(const std::string& user, const std::string& verb, const std::string& resource) const {
    return Execute(
               {"kubectl", "auth", "can-i", "--as=" + user, "--namespace=" + ns(), verb, resource})
               .out == "yes\n";
  }

 private:
  std::string most_;
};

TEST_F(Deployed, TwoRestrictedReplicasServeTheWebhookThroughItsService) {
  EXPECT_EQ(AtHome({"get", "deployment/berth", "--output=jsonpath={.status.readyReplicas}"}), "2");
  EXPECT_THAT(Get("namespace/berth-system", "{.metadata.labels}"),
              HasSubstr(R"(enforce":"restricted")"));
  EXPECT_EQ(Get("validatingwebhookconfiguration/berth", "{..clientConfig.service.name}"),
            "berth-webhook berth-webhook berth-webhook berth-webhook berth-webhook");
  ExpectThePriorityLevelsOfKubeScheduler();
  // A rule that the CRD doesn't have.
  EXPECT_THAT(RefusalToApply(Offer("east", {.cpu_price = "-1"})),
              HasSubstr("must not be negative"));
}

TEST_F(Deployed, ASecondApplyKeepsTheCertificatesAndTakesBackAWebhookUrl) {
  const std::string webhook = "validatingwebhookconfiguration/berth";
  const std::string bundle = Get(webhook, "{..caBundle}");
  ASSERT_NE(bundle, "");
  Kubectl({"patch", webhook, R"(--patch={"webhooks": [{"name": "validate.berth.dev",
      "clientConfig": {"service": null, "url": "https://127.0.0.1:9443/validate"}}]})"});

  const lab::Output again = Deploy();
  ASSERT_EQ(again.exit_code, 0) << again.err;
  EXPECT_EQ(Get(webhook, "{..caBundle}{..url}"), bundle);
  Apply(ReservationFor("web", "10m"));
}

TEST_F(Deployed, TheImageKnowsTheTimeZones) {
  Kubectl({"apply", "--filename", lab::SourcePath("config/samples/reservationschedule.yaml")});
  EXPECT_EVENTUALLY(Get("rsvs/office-hours", "{.status.nextStart}"),
                    testing::ContainsRegex("T0[67]:00:00Z"));
  Kubectl({"delete", "rsvs/office-hours"});
}

TEST_F(Deployed, APodWithABandwidthIsPlacedByBerthAndShapedByTheCni) {
  Apply(Sleeper("sender", "10m", "kubernetes.io/egress-bandwidth: 10M"));
  ASSERT_EVENTUALLY(Get("pod/sender", "{.status.phase}"), "Running");
  EXPECT_THAT(Execute({"tc", "qdisc", "show"}).out, ContainsRegex("qdisc tbf .* rate 10Mbit"));
}

TEST_F(Deployed, DeletingTheLeaderLosesNoHoldAndFailsNoApply) {
  ASSERT_NO_FATAL_FAILURE(HoldMostOfTheNode());
  const std::string leader = Leader();
  AtHome({"delete", "pod", leader, "--wait=false"});
  ApplyUntilGone(leader);
  ExpectTheOwnerAloneToGetIn();
  EXPECT_NE(Leader(), leader);
}

TEST_F(Deployed, ARollingRestartLosesNoHoldAndFailsNoApply) {
  ASSERT_NO_FATAL_FAILURE(HoldMostOfTheNode());
  const std::string replicas = Replicas();
  AtHome({"rollout", "restart", "deployment/berth"});
  ApplyUntilGone(replicas);
  ExpectTheOwnerAloneToGetIn();
}

TEST_F(Deployed, TheUsersRolesLetOneViewOrMakeReservations) {
  for (const std::string role : {"viewer", "editor"}) {
    Kubectl({"create", "rolebinding", role, "--user=" + role,
             "--clusterrole=berth-reservation-" + role});
  }
  EXPECT_EVENTUALLY(Can("editor", "create", "reservations"), true);
  EXPECT_TRUE(Can("viewer", "list", "reservations"));
  EXPECT_FALSE(Can("viewer", "create", "reservations"));
}

TEST_F(Deployed, BerthMayWriteNoLeaseButItsOwnAndThoseOfNodes) {
  const auto create_in = [&](const std::string& where) {
    return lab::RunCommand(
               {"kubectl", "create", "--as=system:serviceaccount:berth-system:berth",
                "--dry-run=server", "--filename=-", "--namespace=" + where},
               "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: probe}}")
        .value()
        .err;
  };
  EXPECT_EVENTUALLY(create_in("kube-system"), HasSubstr("Berth may write Leases only in"));
  EXPECT_EQ(create_in("kube-node-lease"), "");
  EXPECT_EQ(create_in("berth-system"), "");
}

TEST_F(Deployed, TheGuardLetsBerthThroughButNotATenantsAccountOfThatName) {
  Apply(ReservationFor("web", ShareOfTheNode(55)));
  Kubectl({"wait", "rsv/web", "--for=condition=Ready", "--timeout=90s"});
  AddWaitingRival(ShareOfTheNode(55));
  Kubectl({"create", "role", "binder", "--verb=create", "--resource=pods/binding"});
  Kubectl(
      {"create", "rolebinding", "binder", "--role=binder", "--serviceaccount=" + ns() + ":berth"});
  const auto bind_as = [&](const std::string& account) {
    return lab::RunCommand(
               {"kubectl", "create", "--as=system:serviceaccount:" + account, "--filename=-",
                "--raw=/api/v1/namespaces/" + ns() + "/pods/rival/binding?dryRun=All"},
               R"({"apiVersion": "v1", "kind": "Binding", "metadata": {"name": "rival"}, "target": {"name": "real-node"}})")
        .value()
        .err;
  };
  EXPECT_EVENTUALLY(bind_as(ns() + ":berth"), HasSubstr("guard.berth.dev"));
  EXPECT_EQ(bind_as("berth-system:berth"), "");
}

// The cluster is its own peer, so that the twin has a real log.
TEST_F(Deployed, TheWebhookAndLogsUseThePortsThatAPrivateControlPlaneReaches) {
  EXPECT_THAT(
      AtHome({"get", "endpointslices", "--selector=kubernetes.io/service-name=berth-webhook",
              "--output=jsonpath={..ports[*].port}"}),
      "443");
  OfferTheClusterToItself();
  EXPECT_EQ(Get("node/liqo-self", "{.status.daemonEndpoints.kubeletEndpoint.Port}"), "10250");
  RunAPodAtThePeer();
  EXPECT_EVENTUALLY(Execute({"kubectl", "logs", "--namespace=" + ns(), "away"}).out, "ahoy\n");
  Kubectl({"annotate", "offer/self", "berth.dev/drain=now"});
  Kubectl({"delete", "offer/self"});
}

// As `make e2e-kind` runs it.
TEST_F(Deployed, TheEndToEndSuitePassesByKubeconfigAndTouchesNothingElse) {
  // Pinned, or it would move to the suite's nodes and take their room.
  Apply(R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {name: bystander}
spec: {resources: {cpu: 10m}, placement: {nodeName: real-node}, owners: [{pod: nobody}]})");
  Kubectl({"cordon", "real-node"});
  const lab::Output suite = Execute({lab::BerthBinary().replace_filename("e2e_test")});
  Kubectl({"uncordon", "real-node"});

  EXPECT_EQ(suite.exit_code, 0) << suite.out << suite.err;
  EXPECT_THAT(suite.out, AllOf(HasSubstr("OK ] Reservations."), HasSubstr("OK ] Offers.")));
  EXPECT_EQ(Kubectl({"get", "nodes,berth", "--output=name"}),
            "node/real-node\nreservation.berth.dev/bystander\n");
}

}  // namespace
}  // namespace berth::e2e
