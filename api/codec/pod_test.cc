#include "api/codec/pod.h"

#include <gtest/gtest.h>

#include "api/codec/testing.h"

namespace berth::codec {
namespace {

int64_t CpuOf(std::string_view yaml) { return DecodeYaml<api::Pod>(yaml).spec.requests["cpu"]; }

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
  EXPECT_EQ(pod.spec.requests, (api::Resources{{"cpu", 3000}, {"memory", 1024}}));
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

TEST(PodRequests, OnlyUnstatedOnesArePaddedForScoring) {
  const api::Pod pod =
      DecodeYaml<api::Pod>("spec: {containers: [{}, {resources: {requests: {cpu: 0}}}]}");
  EXPECT_EQ(pod.spec.padded_cpu, 100);
  EXPECT_EQ(pod.spec.padded_memory, 400 << 20);
  EXPECT_TRUE(pod.spec.requests.empty());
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
