// Outages, restarts and endings.

#include "api/time.h"
#include "e2e/lab/port.h"
#include "e2e/nodes/node_manifest.h"
#include "e2e/offload/fixture.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kWithSecret =
    "restartPolicy: Never, volumes: [{name: key, secret: {secretName: key}}]";

class Failures : public OffloadTest {
 protected:
  void SetUp() override {
    OffloadTest::SetUp();
    home({"create", "secret", "generic", "key", "--from-literal=word=ours"});
    Peer();
  }

  std::string Leftovers() const {
    return provider({"get", "pods,secrets", "--selector=berth.dev/origin", "--output=name"});
  }
  std::string TwinUids() const { return provider.Get("pods", "{.items[*].metadata.uid}"); }
};

TEST_F(Failures, ACutLinkLosesNoStatusRunsNothingTwiceAndLeavesNothingBehind) {
  for (const char* pod : {"steady", "done", "evicted", "deleted", "forced"}) {
    home.Apply(Pod(pod, "2", kWithSecret));
  }
  ASSERT_EVENTUALLY(home.Get("pods", "{..containerStatuses[*].ready}"), "true true true true true");
  const std::string steady = provider.Get(TwinOf("steady"), "{.metadata.uid}");

  link().Cut();
  Finish(TwinOf("done"));
  provider({"delete", TwinOf("evicted")});
  home({"delete", "pod/deleted", "--wait=false"});
  home({"delete", "pod/forced", "--force"});
  ASSERT_EVENTUALLY(home.Condition("node/" + node, "Ready"), StartsWith("False PeerUnreachable"));
  EXPECT_EVENTUALLY(home.Condition("pod/steady", "Ready"), StartsWith("False"));
  EXPECT_EQ(Placed("deleted"), "Running " + node) << "a home pod outlives its twin";

  link().Mend();
  EXPECT_EVENTUALLY(
      home.Get("pods", "{.items[*]['metadata.name', 'status.phase', 'status.reason']}"),
      "done evicted steady Succeeded Failed Running TwinLost");
  EXPECT_EVENTUALLY(home.Condition("pod/steady", "Ready"), StartsWith("True"));
  provider({"delete", TwinOf("done")});
  EXPECT_EVENTUALLY(TwinUids(), steady);
  home({"delete", "pods", "--all"});
  EXPECT_EVENTUALLY(Leftovers(), "");
}

TEST_F(Failures, ACloudThatDeletesTheNodeInAnOutageCostsNeitherACordonNorATwin) {
  constexpr int kDeletions = 12;
  const std::string object = "node/" + node;
  RunPod("guest", kWithSecret);
  const std::string twins = TwinUids();
  home({"label", object, "team=admins"});
  home({"taint", "node", node, "repair=soon:NoSchedule"});
  link().Cut();
  ASSERT_EVENTUALLY(home.Condition(object, "Ready"), StartsWith("False PeerUnreachable"));
  home({"cordon", node});

  ASSERT_TRUE(home_audit_log().TakeWrites());
  const Time start = Now();
  for (int i = 0; i < kDeletions; ++i) {
    home({"delete", object, "--wait=false"});
    ASSERT_EVENTUALLY(home.Condition(object, "Ready"), StartsWith("False PeerUnreachable"));
  }
  EXPECT_GE(Now() - start, std::chrono::seconds(kDeletions - 1)) << "it comes back once a second";
  lab::AuditLog::Writes writes = home_audit_log().TakeWrites().value();
  EXPECT_GE(writes["nodes"], kDeletions);
  EXPECT_LE(writes["nodes"] + writes["nodes/status"], 2 * kDeletions);
  EXPECT_EQ(writes["resourceoffers/status"], 0);

  link().Mend();
  ASSERT_EVENTUALLY(home.Condition(object, "Ready"), StartsWith("True"));
  EXPECT_EQ(home.Get(object, "{.spec.unschedulable} {.metadata.labels['team', 'type']}"),
            "true admins virtual-kubelet");
  EXPECT_EVENTUALLY(home.Get(object, "{.spec.taints}"),
                    testing::AllOf(HasSubstr("repair"), testing::Not(HasSubstr("not-ready"))));
  EXPECT_EVENTUALLY(home.Condition("pod/guest", "Ready"), StartsWith("True"));
  EXPECT_EQ(TwinUids(), twins);
  EXPECT_EQ(provider.Get("pods", "{..deletionTimestamp}"), "");
}

TEST_F(Failures, KillingBerthOnBothSidesTouchesNoTwin) {
  constexpr int kPods = 20;
  home.Apply(Pod("filler", "1"));
  home.Apply(Job("many", kPods, "100m"));
  ASSERT_EVENTUALLY(home.Get("job/many", "{.status.active}"), std::to_string(kPods));
  KillBerth(home_site());  // While the pods are on their way.
  StartBerth(home_site());
  ASSERT_EVENTUALLY(home.Get("job/many", "{.status.ready}"), std::to_string(kPods));
  const std::string twins = TwinUids();
  EXPECT_EQ(std::ranges::count(twins, ' ') + 1, kPods);

  KillBerth(home_site());
  KillBerth(provider_site());
  Finish("pod/" + provider.Get("pods", "{.items[0].metadata.name}"));
  StartBerth(provider_site());
  link().Slow(std::chrono::milliseconds(200));  // The twins are listed long after the pods.
  StartBerth(home_site());
  EXPECT_EVENTUALLY(home.Get("job/many", "{.status.succeeded}/{.status.failed}"), "1/");
  EXPECT_EQ(TwinUids(), twins);
}

TEST_F(Failures, ExpiryInTheMiddleOfARunEndsTwinsThenTheNodeThenTheFinalizer) {
  RunPod("done", kWithSecret);
  RunPod("slow", kWithSecret);
  // As a Job's does, this keeps the last status in sight.
  for (const char* pod : {"pod/done", "pod/slow"}) {
    home({"patch", pod, R"(--patch={"metadata": {"finalizers": ["example.com/keep"]}})"});
  }
  provider(
      {"patch", TwinOf("slow"), R"(--patch={"metadata": {"finalizers": ["example.com/keep"]}})"});
  Finish(TwinOf("done"));
  home.Apply(
      "{apiVersion: berth.dev/v1alpha1, kind: OfferPolicy, metadata: {name: default}, spec: "
      "{drainTimeout: 2s}}");
  KillBerth(provider_site());
  offers({"patch", "offer/" + id, "--type=merge",
          fmt::format(R"(--patch={{"spec": {{"timeToLive": "{}"}}}})", api::FormatTime(Now()))});

  ASSERT_EVENTUALLY(provider.Get(TwinOf("slow"), "{.metadata.deletionGracePeriodSeconds}"), "0");
  EXPECT_EQ(Placed("slow"), "Running " + node);
  EXPECT_EQ(home.Get("node/" + node, "{.spec.unschedulable}"), "true");
  provider(
      {"patch", TwinOf("slow"), "--type=merge", R"(--patch={"metadata": {"finalizers": []}})"});
  ASSERT_EVENTUALLY(offers.Get("offer/" + id, "{.metadata.finalizers}"), "");
  EXPECT_EQ(home.Names("node/" + node) + provider.Names("pods"), "");
  EXPECT_EQ(home.Get("pods", "{.items[*].status.phase}"), "Succeeded Failed");
  EXPECT_EVENTUALLY(Leftovers(), "");
  for (const char* pod : {"pod/done", "pod/slow"}) {
    home({"patch", pod, "--type=merge", R"(--patch={"metadata": {"finalizers": []}})"});
  }
  StartBerth(provider_site());
}

TEST_F(Failures, ADeadPeerHoldsUpATeardownForABoundedTimeAndIsSweptIfItReturns) {
  RunPod("guest", kWithSecret);
  link().Cut();
  ASSERT_EVENTUALLY(home.Condition("node/" + node, "Ready"), testing::StartsWith("False"));
  provider({"delete", "share/home-on-" + id});
  ASSERT_EVENTUALLY(home.Get("node/" + node, "{.spec.unschedulable}"), "true");
  home({"annotate", "node/" + node, "--overwrite",
        "berth.dev/drain-started=" + api::FormatTime(Now() - std::chrono::minutes(2))});
  ASSERT_EVENTUALLY(offers.Names("offers") + home.Names("pods"), "");
  EXPECT_EVENTUALLY(home.In("default").Get("events", "{.items[*].reason}"),
                    HasSubstr("TwinsLeftBehind"));
  EXPECT_NE(Leftovers(), "");
  link().Mend();
  EXPECT_EVENTUALLY(Leftovers(), "");
}

TEST_F(Failures, ATeardownWaitsForATwinThatTheWatchHasNotShown) {
  RunPod("first");  // By now the watch is open.
  home({"delete", "pod/first"});
  link().Forget();
  home.Apply(Pod("unseen", "2"));
  ASSERT_EVENTUALLY(Leftovers(), HasSubstr("unseen"));
  provider({"delete", "share/home-on-" + id});
  ASSERT_EVENTUALLY(offers.Names("offers") + home.Names("pods"), "");
  EXPECT_EQ(Leftovers(), "");
}

TEST_F(Failures, ATwinOnADeadNodeHasItsPodDeletedAndIsNeverForced) {
  RunPod("guest", kWithSecret);
  const std::string twin = TwinOf("guest");
  const std::string remote = "node/" + provider.Get(twin, "{.spec.nodeName}");
  provider({"label", remote, fmt::format("{}-", lab::kSimulatedLabel)});  // Its kubelet stops.
  EXPECT_EVENTUALLY(home.Condition("pod/guest", "Ready"), StartsWith("False"));

  provider({"delete", twin, "--now", "--wait=false"});  // As its controller would in five minutes.
  EXPECT_EVENTUALLY(home.Get("pod/guest", "{.metadata.deletionTimestamp}"), HasSubstr("Z"));
  EXPECT_EQ(Placed("guest"), "Running " + node);
  home({"delete", "pod/guest", "--force"});
  RunPod("next");  // By now Berth has seen the first pod go.
  EXPECT_EQ(provider.Names(twin), twin + "\n");

  provider({"label", remote, fmt::format("{}=true", lab::kSimulatedLabel)});
  home({"delete", "pod/next"});
  EXPECT_EVENTUALLY(Leftovers(), "");
  EXPECT_EVENTUALLY(provider.Get(remote, "{.spec.taints}"), "");
}

TEST_F(Failures, APeersServerErrorsFailNoPod) {
  provider.Apply(fmt::format(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {{name: broken}}
webhooks:
- name: broken.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {{url: "https://127.0.0.1:{}"}}
  rules: [{{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}}])",
                             lab::FreePort()));
  ASSERT_EVENTUALLY(provider.Try({"run", "probe", "--image=app", "--dry-run=server"}),
                    HasSubstr("InternalError"));
  home.Apply(Job("batch", 1, "2", "mockPod.netflix.com/runTime: 0s"));
  EXPECT_EVENTUALLY(home.Get("pods", "{.items[*].status.message}"), HasSubstr("HTTP status 500"));
  provider({"delete", "validatingwebhookconfiguration/broken"});
  EXPECT_EVENTUALLY(home.Get("job/batch", "{.status.succeeded}/{.status.failed}"), "1/");
}

}  // namespace
}  // namespace berth::e2e
