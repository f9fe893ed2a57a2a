// Pods with ResourceClaims, from Berth and from the stock scheduler at once.
//
// DEVICE_RACES (30) picks a longer run.

#include <cstdlib>
#include <set>

#include "e2e/fixture/device_fixture.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;

using Devices = DeviceTest;

TEST_F(Devices, APodWaitsForADeviceAndPassesItOnWhenItGoes) {
  AddNode("a");
  Apply(GpuPod("first"));
  EXPECT_EVENTUALLY(WhyPending("first"), testing::StartsWith("False Unschedulable"));
  Apply(Slice("a", "a", 1));
  ASSERT_EVENTUALLY(PhaseOf("pod/first"), "Running");
  EXPECT_EQ(DeviceOf("first"), "a-0");

  Apply(GpuPod("second"));
  EXPECT_EVENTUALLY(WhyPending("second"), testing::StartsWith("False Unschedulable"));
  Kubectl({"delete", "pod/first"});
  ASSERT_EVENTUALLY(NodeOf("second"), "a");
  EXPECT_EQ(DeviceOf("second"), "a-0");
}

TEST_F(Devices, ALabelledNamespaceHandsBerthTheClaimsThatItCanEvaluate) {
  Apply(R"(
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: odd}
spec:
  spec:
    devices:
      requests:
      - name: gpu
        exactly:
          deviceClassName: gpu
          selectors: [{cel: {expression: 'isURL(device.driver)'}}])");
  Kubectl({"label", "namespace", ns(), "berth.dev/schedule=true"});
  const auto scheduler_for = [&](std::string_view claim) {
    return Kubectl(
        {"create", "--dry-run=server", "--filename=-", "--output=jsonpath={.spec.schedulerName}"},
        Pod("p", {.spec = fmt::format(
                      "resourceClaims: [{{name: c, resourceClaimTemplateName: {}}}]", claim),
                  .scheduler = "default-scheduler"}));
  };
  EXPECT_EVENTUALLY(scheduler_for("one"), "berth");
  EXPECT_EVENTUALLY(scheduler_for("odd"), "default-scheduler");
}

// A pod of each scheduler waits on each node, and then each node gets one device.
TEST_F(Devices, OfTwoSchedulersThatRaceForADeviceOneGetsIt) {
  constexpr int kNodes = 10;
  const char* setting = std::getenv("DEVICE_RACES");
  const int64_t races = setting != nullptr ? ParseInteger(setting).value() : 30;
  for (int node = 0; node < kNodes; ++node) AddNode(fmt::format("n{}", node));
  const auto count = [&](const std::string& path, const std::string& selector) {
    return std::ranges::count(
        Kubectl({"get", "pods", "--selector=" + selector, "--output=jsonpath=" + path}), 'n');
  };

  for (int run = 0; run < races; run += kNodes) {
    std::string pods;
    std::string slices;
    for (int node = 0; node < kNodes; ++node) {
      for (const char* scheduler : {"berth", "default-scheduler"}) {
        pods += GpuPod(fmt::format("{}-{}", scheduler, run + node),
                       {.labels = fmt::format("run: r{}, of: {}", run, scheduler),
                        .spec = fmt::format("nodeSelector: {{kubernetes.io/hostname: n{}}}", node),
                        .scheduler = scheduler});
      }
      slices += Slice(fmt::format("race{}", run + node), fmt::format("n{}", node), 1);
    }
    const std::string racers = fmt::format("run=r{}", run);
    Kubectl({"create", "--filename=-"}, pods);
    ASSERT_EVENTUALLY(count("{.items[*].status.conditions[0].reason}", racers),
                      2 * kNodes);  // Unschedulable
    Kubectl({"create", "--filename=-"}, slices);
    ASSERT_EVENTUALLY(count("{.items[*].spec.nodeName}", racers), testing::Ge(kNodes));
    Kubectl({"delete", "pods", "--selector=" + racers,
             "--field-selector=spec.nodeName=", "--wait=false"});
    ASSERT_EQ(count("{.items[*].spec.nodeName}", racers), kNodes);
  }

  const std::string allocated = Allocated("--namespace=" + ns());
  const std::vector<std::string_view> devices = Split(allocated, ' ');
  EXPECT_EQ(std::set(devices.begin(), devices.end()).size(), devices.size()) << allocated;
  EXPECT_EQ(count("{.items[*].spec.nodeName}", "run"), std::ssize(devices));
  fmt::print("Berth won {} of {} races\n", count("{.items[*].spec.nodeName}", "of=berth"),
             devices.size());
}

TEST(WithoutTheDeviceApi, BerthStartsAndBindsPods) {
  const auto plane =
      lab::ControlPlane::Start({.api_server_flags = {"--runtime-config=resource.k8s.io/v1=false"}})
          .value();
  ASSERT_TRUE(lab::InstallBerth(*plane));
  const auto berth = lab::Berth::Start(*plane).value();
  const lab::Kubectl kubectl = plane->kubectl();
  ASSERT_THAT(kubectl({"api-versions"}).value(), testing::Not(HasSubstr("resource.k8s.io")));
  ASSERT_TRUE(kubectl({"create", "--filename=-"}, lab::NodeManifest("a", {})));
  ASSERT_TRUE(kubectl(
      {"run", "web", "--image=app", R"(--overrides={"spec": {"schedulerName": "berth"}})"}));
  EXPECT_EVENTUALLY(kubectl.Get("pod/web", "{.spec.nodeName}").value_or(""), "a");
}

}  // namespace
}  // namespace berth::e2e
