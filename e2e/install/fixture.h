#pragma once

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "base/text.h"
#include "e2e/fixture/offer_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {

// For tests of Berth as users install it, on the cluster of e2e/node/run.sh. Each finds
// config/default deployed, whatever the one before did to it, unless it overrides Prepare.
class InstallTest : public OfferTest {
 protected:
  InstallTest() : OfferTest({.peer_cluster = true}) {}

  void SetUp() override {
    ASSERT_NE(std::getenv("BERTH_SANDBOX_ADDRESS"), nullptr) << "run this with `make test-node`";
    const lab::Output prepared = Prepare();
    ASSERT_EQ(prepared.exit_code, 0) << prepared.err;
    OfferTest::SetUp();
  }

  virtual lab::Output Prepare() const { return Deploy(); }
  // Berth's namespace.
  virtual std::string Home() const { return "berth-system"; }

  static lab::Output Execute(const lab::Arguments& command) {
    const Result<lab::Output> output = lab::RunCommand(command, {}, std::chrono::minutes(15));
    return output ? *output : lab::Output{.exit_code = -1, .err = output.error().message};
  }

  lab::Output Deploy(const std::string& config = "default") const {
    return Execute({lab::SourcePath("hack/deploy.sh"), "localhost/berth:dev", config, Home()});
  }

  static lab::Output Uninstall(lab::Arguments flags = {}) {
    flags.insert(flags.begin(), {lab::BerthBinary(), "uninstall"});
    return Execute(flags);
  }

  // All that a `berth` command prints.
  static std::string Ask(lab::Arguments arguments) {
    arguments.insert(arguments.begin(), lab::BerthBinary());
    const lab::Output output = Execute(arguments);
    return output.out + output.err;
  }

  // kubectl, in Berth's namespace.
  std::string AtHome(lab::Arguments arguments) const {
    arguments.emplace_back("--namespace=" + Home());
    return Kubectl(arguments);
  }

  std::string Leader() const {
    const std::string identity =
        AtHome({"get", "lease/berth", "--output=jsonpath={.spec.holderIdentity}"});
    return identity.substr(0, identity.find('_'));
  }

  std::string Replicas() const {
    return AtHome({"get", "pods", "--selector=app.kubernetes.io/name=berth",
                   "--output=jsonpath={.items[*].metadata.name}"});
  }

  // Every object but Events, of every kind that the cluster serves.
  std::string Everything() const {
    const std::string names = Kubectl({"api-resources", "--verbs=list,delete", "--output=name"});
    std::vector<std::string> kinds;
    for (const std::string_view kind : Split(Trim(names), '\n')) {
      if (!kind.starts_with("events")) kinds.emplace_back(kind);
    }
    return Kubectl({"get", Join(kinds, ","), "--all-namespaces", "--output=name"});
  }

  void AcceptAnOffer() const {
    SetKubeconfig("east", PeerKubeconfig());
    Apply(Offer("east"));
    ASSERT_EVENTUALLY(Condition("offer/east", "Ready"), testing::StartsWith("True"));
  }

  // As the virtual node liqo-self. Its twins run on the real node, in the namespace `default`.
  void OfferTheClusterToItself() const {
    SetKubeconfig("self", Kubectl({"config", "view", "--raw", "--minify"}));
    Apply(Offer("self"));
    EXPECT_EVENTUALLY(Condition("offer/self", "Ready"), testing::StartsWith("True"));
  }

  // The pod `away`, which prints a line.
  void RunAPodAtThePeer() const {
    Kubectl({"label", "namespace", ns(), "berth.dev/offload=true"});
    Apply(R"(
apiVersion: v1
kind: Pod
metadata: {name: away}
spec:
  nodeSelector: {liqo.io/type: virtual-node}
  terminationGracePeriodSeconds: 1
  containers:
  - {name: app, image: "localhost/busybox:lab", command: [/bin/busybox, sh, -c, "echo ahoy; busybox sleep inf"]})");
    EXPECT_EVENTUALLY(Get("pod/away", "{.spec.nodeName} {.status.phase}"), "liqo-self Running");
  }

  // The API server's priority level for a GET by Berth's account, by the header of its reply.
  std::string PriorityLevelOf(const std::string& path) const {
    constexpr std::string_view kHeader = "X-Kubernetes-Pf-Prioritylevel-Uid: ";
    const std::string token = AtHome({"create", "token", "berth"});
    const std::string log =
        Execute({"kubectl", "--token=" + token, "--v=8", "get", "--raw", path}).err;
    const size_t header = log.find(kHeader);
    if (header == std::string::npos) return "<no header>";
    const size_t start = header + kHeader.size();
    return Get("prioritylevelconfigurations",
               fmt::format(R"({{.items[?(@.metadata.uid=="{}")].metadata.name}})",
                           log.substr(start, log.find('\n', start) - start)));
  }

  void ExpectThePriorityLevelsOfKubeScheduler() const {
    EXPECT_EVENTUALLY(
        PriorityLevelOf("/apis/coordination.k8s.io/v1/namespaces/" + Home() + "/leases/berth"),
        "leader-election");
    EXPECT_EVENTUALLY(PriorityLevelOf("/api/v1/nodes"), "workload-high");
  }

  std::string Shields() const {
    return AtHome({"get", "pods", "--selector=berth.dev/shield",
                   "--output=jsonpath={.items[*].metadata.uid}"});
  }

  // Of the node's CPU, as a quantity.
  std::string ShareOfTheNode(int percent) const {
    const std::string cores = Get("node/real-node", "{.status.allocatable.cpu}");
    return fmt::format("{}m", ParseInteger(cores).value() * 10 * percent);
  }

  // Returns once the stock scheduler has found no room for it.
  void AddWaitingRival(std::string_view cpu) const {
    Apply(fmt::format(R"(
apiVersion: v1
kind: Pod
metadata: {{name: rival}}
spec:
  containers: [{{name: app, image: "localhost/busybox:lab", resources: {{requests: {{cpu: {}}}}}}}])",
                      cpu));
    EXPECT_EVENTUALLY(Condition("pod/rival", "PodScheduled"),
                      testing::HasSubstr("Insufficient cpu"));
  }

  // A pod that Berth places and the kubelet really runs.
  static std::string Sleeper(std::string_view name, std::string_view cpu,
                             std::string_view annotations = "") {
    return fmt::format(R"(
apiVersion: v1
kind: Pod
metadata: {{name: {0}, labels: {{app: {0}}}, annotations: {{{2}}}}}
spec:
  schedulerName: berth
  containers: [{{name: app, image: "localhost/busybox:lab", resources: {{requests: {{cpu: {1}}}}}}}])",
                       name, cpu, annotations);
  }

  // Room for the Sleeper of the same name.
  static std::string ReservationFor(std::string_view name, std::string_view cpu) {
    return fmt::format(R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {{name: {0}}}
spec: {{resources: {{cpu: {1}}}, owners: [{{selector: {{matchLabels: {{app: {0}}}}}}}]}})",
                       name, cpu);
  }
};

// For tests that install Berth in a way of their own. They start and end without it, so their
// files are named to run after the others.
class UninstalledTest : public InstallTest {
 protected:
  // The fixture asks for Berth's kinds when it first connects.
  lab::Output Prepare() const override {
    const std::string crds = "--kustomize=" + lab::SourcePath("crds").string();
    const lab::Output applied = Execute({"kubectl", "apply", crds});
    return applied.exit_code != 0 ? applied
                                  : Execute({"kubectl", "label", crds, "berth.dev/install=true"});
  }

  void SetUp() override {
    InstallTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    const lab::Output removal = Uninstall();
    ASSERT_EQ(removal.exit_code, 0) << removal.err;
  }

  void TearDown() override {
    if (IsSkipped()) return;
    if (HasFailure())
      std::cout << AtHome({"logs", "--selector=app.kubernetes.io/name=berth", "--tail=50"});
    Kubectl({"delete", "pods", "--all", "--force", "--grace-period=0"});
    const lab::Output removal = Uninstall();
    EXPECT_EQ(removal.exit_code, 0) << removal.err;
    EXPECT_THAT(Everything(), testing::Not(testing::HasSubstr("/berth")));
    // With it goes Helm's record of the release.
    Kubectl({"delete", "namespace", Home(), "--ignore-not-found", "--wait=false"});
    InstallTest::TearDown();
  }
};

}  // namespace berth::e2e
