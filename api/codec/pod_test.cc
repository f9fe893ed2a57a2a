#include "api/codec/pod.h"

#include <gtest/gtest.h>

#include "api/codec/testing.h"

namespace berth::codec {
namespace {

int64_t CpuOf(std::string_view yaml) { return DecodeYaml<api::Pod>(yaml).spec->requests["cpu"]; }

TEST(PodRequests, AnInitContainerRunsBesideTheSidecarsBeforeIt) {
  EXPECT_EQ(CpuOf(R"(
spec:
  overhead: {cpu: 10m}
  initContainers:
  - {restartPolicy: Always, resources: {requests: {cpu: 1}}}
  - {resources: {requests: {cpu: 4}}}
  - {restartPolicy: Always, resources: {requests: {cpu: 2}}}
  containers: [{resources: {requests: {cpu: 0.1}}}])"),
            5010);
}

TEST(PodRequests, PodLevelOnesReplaceOnlyWhatTheyName) {
  const api::Pod pod = DecodeYaml<api::Pod>(R"(
spec:
  resources: {requests: {cpu: 3}}
  containers: [{resources: {requests: {cpu: 1}, limits: {memory: 1Ki}}}])");
  EXPECT_EQ(pod.spec->requests, (api::Resources{{"cpu", 3000}, {"memory", 1024}}));
}

TEST(PodRequests, AResizeCountsTheLargerSizeUnlessItIsInfeasible) {
  const std::string resizing = R"(
spec: {containers: [{name: app, resources: {requests: {cpu: 8}}}]}
status:
  containerStatuses: [{name: app, resources: {requests: {cpu: 1}}, allocatedResources: {cpu: 2}}]
)";
  EXPECT_EQ(CpuOf(resizing), 8000);
  EXPECT_EQ(CpuOf(resizing + "  conditions: [{type: PodResizePending, reason: Infeasible}]"), 2000);
}

TEST(PodRequests, APodLevelResizeCountsTheMostOfSpecStatusAndGrant) {
  const auto cpu_of = [](int wanted, int has, int granted, std::string_view more = "") {
    return CpuOf(fmt::format(
        "{{spec: {{resources: {{requests: {{cpu: {}}}}}}}, status: {{resources: {{requests: "
        "{{cpu: {}}}}}, allocatedResources: {{cpu: {}}}, {}}}}}",
        wanted, has, granted, more));
  };
  EXPECT_EQ(cpu_of(1, 4, 2), 4000);
  EXPECT_EQ(cpu_of(1, 2, 4), 4000);
  EXPECT_EQ(cpu_of(4, 1, 2), 4000);
  EXPECT_EQ(cpu_of(4, 1, 2, "conditions: [{type: PodResizePending, reason: Infeasible}]"), 2000);
}

TEST(PodRequests, ThePodsStatusNeverHidesAContainerThatWaitsToGrow) {
  EXPECT_EQ(CpuOf(R"(
spec:
  resources: {requests: {memory: 1Gi}}
  containers: [{resources: {requests: {cpu: 4}}}]
status: {resources: {requests: {cpu: 1, memory: 1Gi}}, allocatedResources: {cpu: 1}})"),
            4000);
}

TEST(PodRequests, AnInitContainerThatShrinksKeepsItsSizeUntilItHas) {
  EXPECT_EQ(CpuOf(R"(
spec: {initContainers: [{name: init, resources: {requests: {cpu: 1}}}]}
status: {initContainerStatuses: [{name: init, resources: {requests: {cpu: 3}}}]})"),
            3000);
}

TEST(PodRequests, IncludeWhatClaimedDevicesTakeOfTheNode) {
  EXPECT_EQ(CpuOf(R"(
spec: {containers: [{resources: {requests: {cpu: 1}}}]}
status:
  nodeAllocatableResourceClaimStatuses:
  - resources: {cpu: 2}
  - containers: [a, b]
    mapping: [{name: cpu, quantity: 4}]
    overhead: [{name: cpu, perPod: 100m, perContainer: 10m}])"),
            7120);
}

TEST(PodRequests, OnlyUnstatedOnesArePaddedForScoring) {
  const api::Pod pod =
      DecodeYaml<api::Pod>("spec: {containers: [{}, {resources: {requests: {cpu: 0}}}]}");
  EXPECT_EQ(pod.spec->padded_cpu, 100);
  EXPECT_EQ(pod.spec->padded_memory, 400 << 20);
  EXPECT_TRUE(pod.spec->requests.empty());
}

TEST(Bindings, CarryAnyTextUnchanged) {
  for (const std::string text :
       {"plain", "", R"(","uid":"x)", "a\\b", "two\nlines\x7f", "Zürich"}) {
    Document document;
    const Result<Value> binding =
        document.Parse(EncodeBinding({.name = text}, text, {{text, text}}));
    ASSERT_TRUE(binding) << text;
    EXPECT_EQ((*binding)["metadata"]["name"].View(), text);
    EXPECT_EQ((*binding)["metadata"]["annotations"][text].View(), text);
    EXPECT_EQ((*binding)["target"]["name"].View(), text);
  }
}

}  // namespace
}  // namespace berth::codec
