// Which pods leave, where they go, and what goes with them.

#include "base/text.h"
#include "e2e/lab/paths.h"
#include "e2e/offload/fixture.h"
#include "kube/http/base64.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Offloading : public OffloadTest {
 protected:
  std::string CopiedSecrets() const {
    return provider({"get", "secrets", "--selector=berth.dev/origin",
                     "--output=jsonpath={.items[*].data.word}"});
  }
};

TEST_F(Offloading, AJobTooLargeForHomeOverflowsToTheCheaperOfferFirstAndCompletes) {
  Peer({"--resources=cpu=2", "--prices=cpu=1"});
  Peer(id + "-dear",
       {"--percentage=100", "--node-selector=kubernetes.io/hostname=node-4", "--prices=cpu=3"});
  ASSERT_EVENTUALLY(home.Get("nodes", "{..taints}"), Not(HasSubstr("not-ready")));
  home.Apply(Job("render", 4, "1"));
  ASSERT_EVENTUALLY(home.Get("job/render", "{.status.ready}"), "4");
  const std::string nodes = home.Get("pods", "{.items[*].spec.nodeName}");
  EXPECT_THAT(Split(nodes, ' '),
              testing::UnorderedElementsAre("node-1", node, node, node + "-dear"));
  EXPECT_EQ(provider.In(twin_namespace + "-dear").Get("pods", "{.items[*].spec.nodeName}"),
            "node-4");
  EXPECT_EVENTUALLY(
      home_site().berth->HttpGet("/metrics").value_or(""),
      AllOf(HasSubstr(fmt::format(R"(berth_offload_cost_total{{namespace="{0}",peer="{0}"}})", id)),
            HasSubstr(fmt::format(R"(berth_peer_twins{{peer="{}"}} 2)", id))));
  const std::string journal = "--journal=" + (home_site().cluster->files() / "journal.db").string();
  EXPECT_EVENTUALLY(
      lab::OutputOf({lab::BerthBinary(), "usage", "--by=peer", "-o", "csv", journal}).value_or(""),
      testing::ContainsRegex(id + "-dear,cpu,core,(0.000000,){3}[0-9.]+,0\\.0*[1-9]"));

  // The annotation travels, so it ends the pods wherever they run.
  home({"annotate", "pods", "--all", "mockPod.netflix.com/runTime=0s"});
  ASSERT_EVENTUALLY(home.Condition("job/render", "Complete"), StartsWith("True"));
  EXPECT_EQ(home.Get("job/render", "{.status.succeeded}/{.status.failed}"), "4/");
  home({"delete", "job/render", "--cascade=foreground"});
  EXPECT_EVENTUALLY(provider.Names("pods"), "");
}

TEST_F(Offloading, APodThatFitsNoRemoteNodeIsNeverSentAndTheNodeDoesNotShrinkAsItFills) {
  Peer();
  home.Apply(Pod("large", "8") + Pod("larger", "8"));
  RunPod("small");
  EXPECT_EVENTUALLY(home.Condition("pod/large", "PodScheduled"),
                    HasSubstr("no single remote node with room"));
  EXPECT_EQ(provider.Names("pods"), TwinOf("small") + "\n");

  provider.In("default").Apply(Pod("native", "1"));
  EXPECT_EVENTUALLY(home.Get("node/" + node, "{.status.allocatable.cpu}"), "15");
  provider.In("default")({"delete", "pod/native"});
}

TEST_F(Offloading, EachNamespaceGetsItsOwnSecretWhichFollowsUpdatesAndGoesWithThePod) {
  Peer();
  const Admin other = home.In(id + "-other");
  home({"create", "namespace", id + "-other"});
  home({"label", "namespace", id + "-other", "liqo.io/enabled=true"});
  const std::string pod = Pod("app", "2", "volumes: [{name: key, secret: {secretName: key}}]");
  home.Apply(pod);
  EXPECT_EVENTUALLY(home.Get("pod/app", "{.status.reason}"), "SourceMissing");
  home({"create", "secret", "generic", "key", "--from-literal=word=ours"});
  other({"create", "secret", "generic", "key", "--from-literal=word=theirs"});
  other.Apply(pod);
  ASSERT_EVENTUALLY(other.Get("pod/app", "{.status.phase}") + Placed("app"),
                    "RunningRunning " + node);

  const std::string copy =
      "secret/" + provider.Get(TwinOf("app"), "{.spec.volumes[*].secret.secretName}");
  EXPECT_EQ(provider.Get(copy, "{.data.word}"), kube::EncodeBase64("ours"));
  EXPECT_THAT(CopiedSecrets(), HasSubstr(kube::EncodeBase64("theirs")));
  EXPECT_EQ(provider.Get(TwinOf("app"), "{.spec.volumes[*].name}"), "key") << "and no token";

  home({"patch", "secret/key", R"(--patch={"stringData": {"word": "newer"}})"});
  other({"delete", "pod/app"});
  EXPECT_EVENTUALLY(CopiedSecrets(), kube::EncodeBase64("newer"));
}

TEST_F(Offloading, LaterChangesTravelButLeaveAloneAnImageThatThePeerRewrote) {
  Peer();
  RunPod("app", "terminationGracePeriodSeconds: 3600");
  const std::string twin = TwinOf("app");
  provider({"set", "image", twin, "app=mirror/app"});
  home({"annotate", "pod/app", "mockPod.netflix.com/killTime=1h"});
  ASSERT_EVENTUALLY(provider.Get(twin, "{.metadata.annotations}"), HasSubstr("killTime"));
  EXPECT_EQ(provider.Get(twin, "{.spec.containers[0].image}"), "mirror/app");
  home({"set", "image", "pod/app", "app=newer"});
  EXPECT_EVENTUALLY(provider.Get(twin, "{.spec.containers[0].image}"), "newer");

  home({"delete", "pod/app", "--wait=false"});
  ASSERT_EVENTUALLY(provider.Get(twin, "{.metadata.deletionTimestamp}"), HasSubstr("Z"));
  home({"delete", "pod/app", "--now", "--wait=false"});
  EXPECT_EVENTUALLY(home.Names("pods"), "");
}

TEST_F(Offloading, APodIsKeptFromAPeerThatWouldDropItsUserNamespaceButNotItsLimits) {
  Peer();
  home.Apply(Pod("confined", "2", "hostUsers: false"));
  EXPECT_EVENTUALLY(home.Condition("pod/confined", "berth.dev/Offloaded"),
                    ContainsRegex("PeerRefused: .*does not support spec.hostUsers"));
  EXPECT_EQ(provider.Names("pods"), "");

  // Before 1.34, home drops the field itself.
  home({"create", "--validate=false", "--filename=-"},
       Pod("capped", "2", "resources: {limits: {cpu: 2}}"));
  ASSERT_EVENTUALLY(Placed("capped"), "Running " + node);
  EXPECT_EQ(provider.Get(TwinOf("capped"), "{.spec.resources.limits.cpu}"),
            home.Get("pod/capped", "{.spec.resources.limits.cpu}"));
}

TEST_F(Offloading, WhatMayNotTravelNeverDoesWhateverItToleratesAndHoldsUpNoTeardown) {
  Peer();
  const Admin closed = home.In("default");
  const std::string anywhere = "tolerations: [{operator: Exists}], ";
  closed.Apply(Pod("by-berth", "2", anywhere + "schedulerName: berth") +
               Pod("by-stock", "2", anywhere));
  home.Apply(Pod("disk", "2", "volumes: [{name: data, hostPath: {path: /data}}]"));
  closed.Apply(R"(
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      nodeSelector: {liqo.io/type: virtual-node}
      tolerations: [{operator: Exists}]
      containers: [{name: app, image: app}])");
  EXPECT_EVENTUALLY(closed.Condition("pod/by-berth", "PodScheduled"), HasSubstr("not labelled"));
  EXPECT_EVENTUALLY(closed.Get("pod/by-stock", "{.status.reason}"), "NotOffloadable");
  EXPECT_EVENTUALLY(home.Condition("pod/disk", "PodScheduled"),
                    HasSubstr("its volume data is of type hostPath"));
  EXPECT_EVENTUALLY(closed.Get("pods", "{.items[?(@.metadata.labels.app)].status.reason}"),
                    "NotOffloadable");
  EXPECT_EQ(provider.Names("pods"), "");

  EXPECT_EQ(Unpeer(id).exit_code, 0);
  EXPECT_EQ(home.Names("node/" + node), "");
  closed({"delete", "daemonsets,pods", "--all", "--force"});
}

TEST_F(Offloading, APodThatWouldMeanSomethingElseStaysAndSaysWhyWhileAPlainJobLeaves) {
  Peer();
  const auto labelled = [](const std::string& name, const std::string& labels,
                           const std::string& spec = "") {
    std::string pod = Pod(name, "2", spec);
    return pod.insert(pod.find(name + "}") + name.size(), ", labels: {" + labels + "}");
  };
  home({"create", "serviceaccount", "ci"});
  home({"create", "service", "clusterip", "web", "--clusterip=None"});
  home.Apply(
      "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: vault}, "
      "spec: {podSelector: {matchLabels: {app: vault}}}}");
  home.Apply(Job("plain", 1, "2"));
  ASSERT_EVENTUALLY(home.Get("pods", "{.items[*]['status.phase', 'spec.nodeName']}"),
                    "Running " + node);
  const std::string twins = provider.Names("pods");

  home.Apply(labelled("served", "app: web") + labelled("guarded", "app: vault") +
             Pod("named", "2", "serviceAccountName: ci") +

             labelled("pinned", "app: web", "nodeName: " + node));
  for (const auto& [pod, why] : {std::pair("pod/served", "Service web selects it"),
                                 {"pod/guarded", "NetworkPolicy vault selects it"},
                                 {"pod/named", "a service account other than default"}}) {
    EXPECT_EVENTUALLY(home.Condition(pod, "PodScheduled"), HasSubstr(why));
  }
  EXPECT_EVENTUALLY(home.Condition("pod/pinned", "berth.dev/Offloaded"),
                    ContainsRegex("NotOffloadable: .*Service web selects it"));
  EXPECT_EQ(provider.Names("pods"), twins);

  home({"annotate", "pod/served", "berth.dev/offload=Always"});
  EXPECT_EVENTUALLY(Placed("served"), "Running " + node);
  home.Apply(
      "{apiVersion: v1, kind: Service, metadata: {name: late}, "
      "spec: {clusterIP: None, selector: {job-name: plain}}}");
  EXPECT_EVENTUALLY(
      Split(
          home.Get("events", R"({.items[?(@.reason=="SelectsOffloadedPod")].involvedObject.kind})"),
          ' ')
          .size(),
      2);
}

TEST_F(Offloading, ATwinKeepsItsNodeAffinityAndMeetsOnlyTwinsOfItsOwnNamespace) {
  Peer();
  provider({"label", "nodes", "node-1", "node-2", "node-4", id + "=spot"});
  RunPod("steady",
         fmt::format("affinity: {{nodeAffinity: {{"
                     "requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: "
                     "[{{matchExpressions: [{{key: {}, operator: NotIn, values: [spot]}}]}}]"
                     "}}}}}}",
                     id));
  EXPECT_EQ(provider.Get(TwinOf("steady"), "{.spec.nodeName}"), "node-3");

  EXPECT_EQ(provider.Get("networkpolicy/berth-isolation", "{.spec}"),
            R"({"podSelector":{},"policyTypes":["Ingress"]})");
  EXPECT_EQ(provider.Get(TwinOf("steady"), R"({.metadata.labels.berth\.dev/home-namespace})"), id);
  EXPECT_EVENTUALLY(provider.Get("networkpolicy/berth-twins-of-" + id, "{.spec..matchLabels.*}"),
                    id + " " + id);
  home({"delete", "pod/steady"});
  EXPECT_EVENTUALLY(provider.Get("networkpolicies", "{.items[*].metadata.name}"),
                    "berth-isolation");
}

TEST_F(Offloading, ThePeersObjectionsShowAtHomeAndAStuckPodIsGivenBackToItsController) {
  Peer();
  home.Apply(
      Pod("root", "2", "nodeName: " + node, "securityContext: {capabilities: {add: [SYS_ADMIN]}}"));
  EXPECT_EVENTUALLY(home.Get("pod/root", "{.status.phase} {.status.reason}: {.status.message}"),
                    ContainsRegex("^Pending PeerRefused: .*violates PodSecurity"));
  EXPECT_EVENTUALLY(home.Get("events", "{.items[*].message}"), HasSubstr("violates PodSecurity"));

  // The offer then promises what the provider's scheduler won't give.
  KillBerth(provider_site());
  provider({"cordon", "--selector=kubernetes.io/os"});
  home.Apply(Pod("bare", "2") + Job("batch", 1, "2"));
  EXPECT_EVENTUALLY(home.Get("pod/bare", "{.status.reason}: {.status.message}"),
                    ContainsRegex("^TwinUnschedulable: .*were unschedulable"));
  home.Apply(
      "{apiVersion: berth.dev/v1alpha1, kind: OfferPolicy, metadata: {name: default}, "
      "spec: {unschedulableTimeout: 1s}}");
  EXPECT_EVENTUALLY(home.Get("job/batch", "{.status.failed}"), "1");
  EXPECT_EQ(Placed("bare"), "Pending " + node);

  const std::string twin = TwinOf("bare");
  home({"delete", "pod/bare"});
  EXPECT_EQ(provider.Names(twin), "");
  provider({"uncordon", "--selector=kubernetes.io/os"});
  StartBerth(provider_site());
}

TEST_F(Offloading, AShareKeepsAnAdvertisementFreshUntilItIsDeleted) {
  const auto store = [&](const Admin& in, const lab::Site& leading_to) {
    in.In("berth-system")({"create", "secret", "generic", id,
                           "--from-file=kubeconfig=" + leading_to.cluster->kubeconfig().string()});
  };
  store(home, provider_site());
  store(provider, home_site());
  provider.Apply(fmt::format(R"(
apiVersion: berth.dev/v1alpha1
kind: CapacityShare
metadata: {{name: {0}}}
spec: {{clusterId: {0}, kubeConfigRef: {{name: {0}}}, namespace: {0}, offerKind: Advertisement, ttl: 6s}})",
                             id));
  ASSERT_EVENTUALLY(home.Get("node/" + node, "{.status.allocatable.cpu}"), "4800m");
  const std::string expiry = home.Get("adv/" + id, "{.spec.timeToLive}");
  EXPECT_EVENTUALLY(home.Get("adv/" + id, "{.spec.timeToLive}"), testing::Gt(expiry));
  EXPECT_EVENTUALLY(provider.Get("share/" + id, "{.status.verdict}"), "Accepted");

  provider({"delete", "share/" + id});
  EXPECT_EVENTUALLY(home.Names("adv") + home.Names("node/" + node), "");
}

TEST_F(Offloading, AShareGoesOnPublishingWhenItsPricesAreRemoved) {
  Peer({"--percentage=100", "--prices=cpu=1"});
  const auto prices = [&] { return offers.Get("resourceoffer/" + id, "{.spec.prices}"); };
  ASSERT_EQ(prices(), R"({"cpu":"1"})");
  provider(
      {"patch", "share/home-on-" + id, "--type=merge", R"(--patch={"spec": {"prices": null}})"});
  EXPECT_EVENTUALLY(prices(), "");
}

TEST_F(Offloading, AShareRestoresAnOfferThatWasEditedOrDeleted) {
  // An offer that awaits its verdict is looked at more often.
  home.Apply(
      "{apiVersion: berth.dev/v1alpha1, kind: OfferPolicy, metadata: {name: default}, "
      "spec: {acceptPolicy: Manual}}");
  Peer({"--resources=cpu=2"});
  const std::string offer = "offer/" + id;
  const auto offered_cpu = [&] { return offers.Get(offer, "{.spec.resourceQuota.hard.cpu}"); };
  ASSERT_EVENTUALLY(offered_cpu(), "2");

  offers({"patch", offer, "--type=merge",
          R"(--patch={"spec":{"resourceQuota":{"hard":{"cpu":"9"}}}})"});
  EXPECT_EVENTUALLY(offered_cpu(), "2");
  offers({"delete", offer});
  EXPECT_EVENTUALLY(offered_cpu(), "2");
}

TEST_F(Offloading, WhatAReservationHoldsIsThereWhenTheProviderHasFilledEverythingElse) {
  Peer({"--reservation=guests"});
  provider.Apply(R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {name: guests}
spec:
  resources: {cpu: 4}
  reuse: Pool
  owners: [{selector: {matchLabels: {berth.dev/twin: "true"}}}])");
  ASSERT_EVENTUALLY(provider.Condition("rsv/guests", "Ready"), StartsWith("True"));
  ASSERT_EVENTUALLY(home.Get("node/" + node, "{.status.allocatable.cpu}"), "4");

  const Admin natives = provider.In("default");
  natives.Apply(Job("greedy", 8, "2"));
  ASSERT_EVENTUALLY(natives.Get("job/greedy", "{.status.ready}"), "6");
  RunPod("first");
  RunPod("second");
  EXPECT_THAT(provider.Get(TwinOf("second"), R"({.metadata.annotations.berth\.dev/claimed})"),
              StartsWith("guests/"));
  EXPECT_EQ(natives.Get("job/greedy", "{.status.ready}"), "6");
  natives({"delete", "job/greedy", "--cascade=foreground"});
  provider({"delete", "rsv/guests"});
}

}  // namespace
}  // namespace berth::e2e
