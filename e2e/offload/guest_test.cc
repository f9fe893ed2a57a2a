// What an offer tells, how it ends, and how twins behave at the provider.

#include "api/codec/pod_security.h"
#include "api/codec/yaml.h"
#include "api/time.h"
#include "base/text.h"
#include "e2e/offload/fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

class Guests : public OffloadTest {
 protected:
  void TearDown() override {
    provider({"uncordon", "--selector=kubernetes.io/os"});
    provider({"label", "nodes", "--all", "--overwrite", "pool-", "kubernetes.io/arch=amd64"});
    OffloadTest::TearDown();
  }

  std::string RemoteNode(int index) const {
    return provider.Get("nodes", fmt::format("{{.items[{}].metadata.name}}", index));
  }
  void AddToThePool(int index) const {
    provider({"label", "node/" + RemoteNode(index), "pool=guests"});
  }
  void PeerWithThePool(lab::Arguments flags = {}) {
    flags.insert(flags.end(), {"--percentage=100", "--node-selector=pool=guests"});
    Peer(flags);
  }
  std::string Offered(const std::string& annotation) const {
    return home.Get("node/" + node,
                    fmt::format(R"({{.metadata.annotations.berth\.dev/{}}})", annotation));
  }
  std::string EventsAtHome() const {
    return home.Get("events", "{range .items[*]}{.reason}: {.message}\n{end}");
  }
  std::string EventsOfTheNode() const {
    return home.In("default").Get(
        "events", fmt::format(R"({{.items[?(@.involvedObject.name=="{}")].message}})", node));
  }
  void LetTheOfferLapse() const {
    KillBerth(provider_site());
    offers({"patch", "offer/" + id, "--type=merge",
            fmt::format(R"(--patch={{"spec": {{"timeToLive": "{}"}}}})", api::FormatTime(Now()))});
  }
};

TEST_F(Guests, PodSecurityIsJudgedAsTheApiServerJudgesIt) {
  const std::string tight =
      "runAsNonRoot: true, allowPrivilegeEscalation: false, seccompProfile: {type: RuntimeDefault}";
  const std::string dropped = ", capabilities: {drop: [ALL]}";
  const auto context = [](const std::string& fields) {
    return "securityContext: {" + fields + "}";
  };
  const std::vector<std::pair<std::string, std::string>> pods = {
      {"", ""},

      {"", context("capabilities: {add: [IPC_LOCK]}")},
      {"", context("capabilities: {add: [CHOWN]}")},
      {"", context("appArmorProfile: {type: Unconfined}")},
      {"", context("seLinuxOptions: {user: root}")},
      {"", context("seLinuxOptions: {type: container_t, level: 's0:c1'}")},
      {"", "ports: [{containerPort: 80, hostPort: 80}]"},
      {context("seccompProfile: {type: Unconfined}"), ""},
      {context("sysctls: [{name: net.core.somaxconn, value: '1'}]"), ""},
      {context("sysctls: [{name: net.ipv4.tcp_rmem, value: '1'}]"), ""},
      {"", context(tight)},
      {"", context(tight + dropped)},
      {"", context(tight + dropped + ", runAsUser: 0")},
      {"", context(tight + ", capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}")},
      {"", context(tight + ", capabilities: {drop: [ALL], add: [CHOWN]}")},
      {context("runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}"),
       context("allowPrivilegeEscalation: false" + dropped)},
      {context("runAsNonRoot: false"), context(tight + dropped)},
      {"initContainers: [{name: first, image: app}]", context(tight + dropped)}};
  std::vector<std::string> manifests;
  std::string all;
  for (const auto& [spec, container] : pods)
    all += manifests.emplace_back(
        Pod(fmt::format("case-{}-", manifests.size()) + "x", "1", spec, container));

  for (const api::PodSecurity level :
       {api::PodSecurity::kBaseline, api::PodSecurity::kRestricted}) {
    home({"label", "--overwrite", "namespace/" + id,
          fmt::format("{}={}", api::kEnforcedSecurityLabel, api::NameOf(level))});
    const auto refusals = [&] {
      const Result<std::string> created = home_site().cluster->kubectl().In(id)(
          {"create", "--dry-run=server", "--filename=-"}, all);
      return created ? "" : created.error().message;
    };
    ASSERT_EVENTUALLY(refusals(), HasSubstr(fmt::format("\"{}:latest\"", api::NameOf(level))));
    const std::string refused = refusals();
    for (size_t i = 0; i < manifests.size(); ++i) {
      codec::Document document;
      const codec::Value pod =
          document.Parse(codec::YamlToJson(manifests[i])->front().json).value();
      EXPECT_EQ(
          codec::DecodePodSecurity(pod["spec"]) < level,
          refused.find(fmt::format("\"case-{}-x\" is forbidden: violates", i)) != std::string::npos)
          << api::NameOf(level) << manifests[i];
    }
  }
}

TEST_F(Guests, APodThatPodSecurityWouldRefuseWaitsAtHomeOrGoesToAPeerThatTakesIt) {
  Peer();
  home.Apply(Pod("locker", "2", "", "securityContext: {capabilities: {add: [IPC_LOCK]}}"));
  EXPECT_EVENTUALLY(home.Condition("pod/locker", "PodScheduled"),
                    HasSubstr("only pods that meet Pod Security baseline"));
  Peer(id + "-lax", {"--percentage=100", "--pod-security=privileged", "--prices=cpu=9"});
  EXPECT_EVENTUALLY(Placed("locker"), "Running " + node + "-lax");
}

TEST_F(Guests, APodLikeOneThatWasRefusedIsNotSentThere) {
  Peer();
  provider.Apply(
      "{apiVersion: v1, kind: LimitRange, metadata: {name: small}, "
      "spec: {limits: [{type: Container, max: {cpu: 1500m}}]}}");
  home.Apply(Pod("first", "2"));
  ASSERT_EVENTUALLY(home.Get("pod/first", "{.status.reason}"), "PeerRefused");
  ASSERT_EVENTUALLY(Offered("refused-shapes"), testing::Not(""));
  home.Apply(Pod("second", "2") + Pod("other", "1200m"));
  EXPECT_EVENTUALLY(home.Condition("pod/second", "PodScheduled"),
                    HasSubstr("a pod like this one refused"));
  EXPECT_EVENTUALLY(Placed("other"), "Running " + node);
  provider({"delete", "limitrange/small"});
  EXPECT_EVENTUALLY(Placed("second"), "Running " + node);
}

TEST_F(Guests, WhenAnOfferLapsesItsPodsFinishAndItsReturnOpensTheNodeAgain) {
  Peer();
  RunPod("long");
  const std::string uid = home.Get("node/" + node, "{.metadata.uid}");
  LetTheOfferLapse();
  ASSERT_EVENTUALLY(EventsOfTheNode(),
                    HasSubstr("takes no new pods. Those that run may finish until"));
  home.Apply(Pod("late", "2"));
  EXPECT_EVENTUALLY(home.Condition("pod/late", "PodScheduled"), HasSubstr("untolerated taint"));
  StartBerth(provider_site());
  EXPECT_EVENTUALLY(Placed("late"), "Running " + node);
  EXPECT_EQ(Placed("long") + home.Get("node/" + node, "{.metadata.uid}"), "Running " + node + uid);

  LetTheOfferLapse();
  ASSERT_EVENTUALLY(Offered("offer-ended"), testing::Not(""));
  link().Cut();
  ASSERT_EVENTUALLY(home.Condition("pod/long", "Ready"), StartsWith("False"));
  link().Mend();
  Finish(TwinOf("late"));
  ASSERT_EVENTUALLY(Placed("late"), "Succeeded " + node);
  EXPECT_EQ(Placed("long"), "Running " + node);
  provider({"annotate", TwinOf("long"), "mockPod.netflix.com/runTime=0s"});
  EXPECT_EVENTUALLY(home.Names("node/" + node), "");
  StartBerth(provider_site());
}

TEST_F(Guests, AnOfferStaysWithinTheQuotaWhenNodesAreAdded) {
  AddToThePool(0);
  PeerWithThePool();
  AddToThePool(1);
  ASSERT_EVENTUALLY(Offered("node-kinds"), StartsWith("2*"));
  EXPECT_EQ(home.Get("node/" + node, "{.status.allocatable.cpu}"), "4");
  PeerWithThePool();
  EXPECT_EVENTUALLY(home.Get("node/" + node, "{.status.allocatable.cpu}"), "8");
}

TEST_F(Guests, ADrainAtTheProviderGoesAtThePaceOfTheBudgetAtHome) {
  AddToThePool(0);
  AddToThePool(1);
  PeerWithThePool();
  provider({"cordon", RemoteNode(1)});
  home.Apply(R"(
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web},
 spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}}
---
{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web}, spec: {replicas: 3,
 selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
 spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 1100m}}}]}}}})");
  ASSERT_EVENTUALLY(
      provider.Get("pdb", "{.items[*]['spec.minAvailable', 'status.currentHealthy']}"), "2 3");

  const auto drain = [&](const std::string& timeout) {
    return provider.Try({"drain", RemoteNode(0), "--pod-selector=berth.dev/home-namespace=" + id,
                         "--timeout=" + timeout});
  };
  EXPECT_THAT(drain("7s"), HasSubstr("would violate the pod's disruption budget"));
  EXPECT_EQ(home.Get("replicaset/web", "{.status.readyReplicas}"), "2");
  provider({"uncordon", RemoteNode(1)});
  EXPECT_THAT(drain("90s"), HasSubstr("drained"));
  EXPECT_EVENTUALLY(home.Get("replicaset/web", "{.status.readyReplicas}"), "3");
  home({"delete", "pdb/web"});
  EXPECT_EVENTUALLY(provider.Names("pdb"), "");
}

TEST_F(Guests, TheProvidersOwnPodsPreemptTwinsOfALowClass) {
  provider.Apply(
      "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: guest}, value: "
      "-10}");
  AddToThePool(0);
  PeerWithThePool({"--priority-class=guest"});
  RunPod("guest");
  const Admin natives = provider.In("default");
  natives.Apply(Pod("native", "3", "nodeSelector: {pool: guests}"));
  EXPECT_EVENTUALLY(natives.Get("pod/native", "{.status.phase}"), "Running");
  EXPECT_EVENTUALLY(home.Get("pod/guest", "{.status.phase} {.status.reason}"), "Failed TwinLost");
  natives({"delete", "pod/native"});
}

TEST_F(Guests, APodRunsOnTheArchitectureThatItAsksForOrThatTheNodeNames) {
  provider({"label", "nodes", "--all", "--overwrite", "kubernetes.io/arch=arm64"});
  provider({"label", "node/" + RemoteNode(2), "--overwrite", "kubernetes.io/arch=amd64"});
  Peer();
  EXPECT_EQ(home.Get("node/" + node, R"({.metadata.labels.kubernetes\.io/arch})"), "amd64");
  for (const char* pod : {"one", "two"}) {
    RunPod(pod);
    EXPECT_EQ(provider.Get(TwinOf(pod), "{.spec.nodeName}"), RemoteNode(2));
  }
  RunPod("arm", "nodeSelector: {kubernetes.io/arch: arm64}");
  EXPECT_NE(provider.Get(TwinOf("arm"), "{.spec.nodeName}"), RemoteNode(2));
}

TEST_F(Guests, AnUrgentPodPreemptsTheTwinsOfOneRemoteNode) {
  home.Apply(
      "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: "
      "10}");
  AddToThePool(0);
  AddToThePool(1);
  PeerWithThePool();
  for (const char* pod : {"one", "two", "three", "four"}) RunPod(pod);
  ASSERT_EVENTUALLY(Offered("node-room"), testing::Not(HasSubstr("cpu")));
  home.Apply(Pod("urgent", "4", "priorityClassName: urgent"));
  EXPECT_EVENTUALLY(Placed("urgent"), "Running " + node);
  EXPECT_EQ(home.Get("pods", "{.items[*].status.phase}"), "Running Running Running");
}

TEST_F(Guests, AGangLeavesWholeForThePeerThatHasRoomForAllOfIt) {
  AddToThePool(0);
  Peer(id + "-small", {"--percentage=100", "--node-selector=pool=guests"});
  Peer({"--percentage=100", "--prices=cpu=9"});
  for (const auto& [name, cpu] : {std::pair("leader", "500m"), {"one", "3"}, {"two", "3"}}) {
    std::string pod = Pod(name, cpu);
    home.Apply(pod.insert(pod.find('}'),
                          ", labels: {pod-group.scheduling.sigs.k8s.io/name: g, "
                          "pod-group.scheduling.sigs.k8s.io/min-available: '3'}"));
  }
  for (const char* pod : {"leader", "one", "two"})
    EXPECT_EVENTUALLY(Placed(pod), "Running " + node);
}

TEST_F(Guests, ATwinsEventsShowAtHome) {
  Peer();
  RunPod("web");
  provider.Apply(
      fmt::format(R"({{apiVersion: v1, kind: Event, metadata: {{name: sandbox}}, type: Warning,
      involvedObject: {{kind: Pod, namespace: {}, name: {}}},
      reason: FailedCreatePodSandBox, message: "no address \e[31m"}})",
                  twin_namespace, TwinOf("web").substr(4)));
  EXPECT_EVENTUALLY(home({"describe", "pod/web"}),
                    ContainsRegex("FailedCreatePodSandBox.*At the peer: no address"));
  EXPECT_THAT(Berth({"explain", "pod/web", "--namespace=" + id}).out,
              AllOf(HasSubstr("FailedCreatePodSandBox"), testing::Not(HasSubstr("\x1b[31m"))));
}

TEST_F(Guests, ADebugContainerReachesTheTwinOrIsRefused) {
  Peer();
  RunPod("web");
  home({"debug", "pod/web", "--image=tools", "--container=first", "--profile=baseline"});
  EXPECT_EVENTUALLY(provider.Get(TwinOf("web"), "{.spec.ephemeralContainers[*].image}"), "tools");
  home({"debug", "pod/web", "--image=tools", "--container=second", "--profile=general"});
  EXPECT_EVENTUALLY(
      home.Get(
          "pod/web",
          R"({.status.ephemeralContainerStatuses[?(@.name=="second")].state.terminated.message})"),
      HasSubstr("violates PodSecurity"));
  EXPECT_THAT(EventsAtHome(), HasSubstr("refuses to add the debug container"));
}

}  // namespace
}  // namespace berth::e2e
