#pragma once

#include <string>

#include "base/text.h"
#include "e2e/fixture/environment.h"
#include "e2e/fixture/rival_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {

// For tests of ProvisioningRequests, whoever makes them. PROVISIONING_CRD may name a file to use
// in place of config/kueue/crd.yaml.
class ProvisioningTest : public RivalTest {
 protected:
  ProvisioningTest() : RivalTest({.simulated_nodes = true, .processes = true}) {}

  // Before Berth starts, since it looks for the kind only once a minute.
  static void SetUpTestSuite() {
    Environment& environment = Environment::Shared();
    if (ExternalCluster::Chosen()) return;
    const Result<> started = environment.EnsureCluster();
    ASSERT_TRUE(started) << started.error().message;
    const char* other = std::getenv("PROVISIONING_CRD");
    const std::string crd =
        other != nullptr ? other : lab::SourcePath("config/kueue/crd.yaml").string();
    auto done = environment.kubectl()({"apply", "--filename=" + crd});
    if (done) done = environment.kubectl()({"wait", "--for=condition=Established", "crd", "--all"});
    ASSERT_TRUE(done) << done.error().message;
  }

  // Six CPUs are free, but no three on one node. A stock pod waits for three.
  void FragmentTheCluster() const {
    std::string blockers;
    for (const std::string node : {"n1", "n2", "n3"}) {
      AddNode(node, {.cpu = "4"});
      blockers += Pod("on-" + node, {.requests = "cpu: 2", .spec = "nodeName: " + node});
    }
    Apply(blockers);
    AddRival("cpu: 3");
  }

  static std::string PodSpec(std::string_view requests, std::string_view more = "") {
    return fmt::format(
        "spec: {{restartPolicy: Never, containers: [{{name: app, image: app, resources: "
        "{{requests: {{{}}}}}}}], {}}}",
        requests, more);
  }

  std::string OfEach(const std::string& kind, const std::string& path) const {
    return Get(kind, "{range .items[*]}" + path + "{end}");
  }
  std::string Reservations() const { return OfEach("rsv", "{.metadata.name} "); }

  // The nodes of the slots of all Reservations.
  std::vector<std::string> SlotNodes() const {
    const std::string text = OfEach("rsv", "{range .status.slots[*]}{.node} {end}");
    std::vector<std::string> nodes;
    for (const std::string_view it : Split(text, ' ')) {
      if (!it.empty()) nodes.emplace_back(it);
    }
    return nodes;
  }

  // Once there are as many slots, and a shield or a marker shows each to the stock scheduler.
  std::vector<std::string> AwaitGathering(size_t slots) const {
    std::vector<std::string> nodes;
    EXPECT_EVENTUALLY(nodes = SlotNodes(), testing::SizeIs(slots));
    for (const std::string& node : nodes) EXPECT_EVENTUALLY(ShieldPods(), testing::HasSubstr(node));
    nodes.resize(slots);
    return nodes;
  }

  void EndThePodOn(const std::string& node) const { Kubectl({"delete", "pod", "on-" + node}); }

  // A "+" for each pod with this label that is bound in a slot.
  std::string Claimants(const std::string& selector) const {
    return Kubectl({"get", "pods", "--selector=" + selector,
                    "--output=go-template={{range .items}}{{if .metadata.annotations}}"
                    R"({{if index .metadata.annotations "berth.dev/claimed"}}+{{end}})"
                    "{{end}}{{end}}"});
  }

  void ExpectTheRivalToGetTheRoom() const {
    EXPECT_EVENTUALLY(NodeOf("rival"), testing::StartsWith("n"));
  }
};

}  // namespace berth::e2e
