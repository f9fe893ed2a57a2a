#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Pair;

class Bandwidth : public ::testing::Test, public Rig {
 protected:
  Bandwidth() {
    SetProfile("berth",
               "pluginConfig: [{name: NodeBandwidthFit, args: "
               "{nodeBandwidth: 1G, reservedBandwidthForSystem: 100M}}]");
    Set(MakeNode("a", "cpu: 8"));
  }

  static api::Pod Asking(std::string_view name, std::string_view annotations,
                         std::string_view spec = "") {
    return MakePod(
        name, "",
        fmt::format("metadata: {{annotations: {{{}}}}}, spec: {{{}}}", annotations, spec));
  }
  void AddNode(std::string_view name, std::string_view bandwidth) {
    Set(MakeNode(name, "cpu: 8",
                 fmt::format("metadata: {{labels: {{berth.dev/bandwidth: {}}}}}", bandwidth)));
  }
};

TEST_F(Bandwidth, PodsFillANodeUpToTheSystemsShare) {
  Set(Asking("exact", "kubernetes.io/egress-bandwidth: 900M"));
  Set(Asking("extra", "kubernetes.io/egress-bandwidth: 1k"));
  EXPECT_EQ(NodeOf("exact"), "a");
  EXPECT_THAT(MessageOf("extra"), AllOf(HasSubstr("1 Insufficient egress bandwidth"),
                                        HasSubstr("default bandwidth of 1G bit/s (annotate")));
  Delete("exact");
  EXPECT_EQ(NodeOf("extra"), "a");
}

TEST_F(Bandwidth, DirectionsAreSeparateAndPodsWithoutAnyAreUnaffected) {
  Set(Asking("out", "kubernetes.io/egress-bandwidth: 5G", "nodeName: a, schedulerName: other"));
  Set(Asking("in", "kubernetes.io/ingress-bandwidth: 900M"));
  Set(MakePod("plain", ""));
  Set(Asking("more", "berth.dev/ingress-request: 1M"));
  EXPECT_EQ(NodeOf("in") + NodeOf("plain"), "aa");
  EXPECT_THAT(MessageOf("more"), HasSubstr("Insufficient ingress bandwidth"));
  EXPECT_THAT(ScoresOf("NodeBandwidthFit", MakePod("next", "")), IsEmpty());
}

TEST_F(Bandwidth, ABurstablePodIsChargedAndCheckedByItsRequest) {
  Set(Asking("bursty", "etri.io/egress-bw-reqeust: 500M, etri.io/egress-bw-limit: 9G"));
  Set(Asking("fits", "kubernetes.io/egress-bandwidth: 400M"));
  Set(Asking("refused", "etri.io/egress-bw-request: 1M, etri.io/egress-bw-limit: 2M"));
  EXPECT_EQ(NodeOf("bursty") + NodeOf("fits") + NodeOf("refused"), "aa");
}

TEST_F(Bandwidth, ANodesOwnFigureWinsAndNeedsNoHint) {
  AddNode("a", "200M");
  Set(Asking("web", "kubernetes.io/egress-bandwidth: 500M"));
  EXPECT_THAT(MessageOf("web"), AllOf(HasSubstr("Insufficient"), Not(HasSubstr("default"))));
  AddNode("a", "600M");
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Bandwidth, ABadFigureOnOneNodeIsNamedAndStopsNoOther) {
  AddNode("a", "fast");
  Set(Asking("web", "kubernetes.io/egress-bandwidth: 1M"));
  EXPECT_THAT(MessageOf("web"), HasSubstr("1 node(s) had an invalid berth.dev/bandwidth"));
  AddNode("b", "1G");
  EXPECT_EQ(NodeOf("web"), "b");
}

TEST_F(Bandwidth, ABadAnnotationIsExplainedOnceAndCanBeMended) {
  Set(Asking("web", "kubernetes.io/egress-bandwidth: 10Mbps"));
  AddNode("b", "200M");
  EXPECT_THAT(MessageOf("web"), HasSubstr(R"("10Mbps": must be bits per second)"));
  EXPECT_EQ(AttemptsOf("web"), 1);
  Set(Asking("web", "kubernetes.io/egress-bandwidth: 500M"));
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Bandwidth, ARunningPodIsRechargedWhenItsAnnotationsChangeAndItsGoodHalfCounts) {
  Set(Asking("web", "kubernetes.io/egress-bandwidth: 1M", "nodeName: a"));
  Set(Asking("web", "kubernetes.io/egress-bandwidth: 7M, berth.dev/egress-request: x",
             "nodeName: a"));
  EXPECT_EQ(Used("a", resource::kEgressRequest), 7'000'000);
}

TEST_F(Bandwidth, TheScoreFavoursHeadroomCountingLimitsEvenWhenAllAreOverbooked) {
  AddNode("b", "1G");
  const api::Pod next = Asking("next", "kubernetes.io/egress-bandwidth: 100M");
  Set(Asking("x", "berth.dev/egress-request: 1M, kubernetes.io/egress-bandwidth: 400M",
             "nodeName: a"));
  EXPECT_THAT(ScoresOf("NodeBandwidthFit", next), ElementsAre(Pair("a", 50), Pair("b", 100)));
  Set(Asking("x", "berth.dev/egress-request: 1M, kubernetes.io/egress-bandwidth: 2G",
             "nodeName: a"));
  Set(Asking("y", "berth.dev/egress-request: 1M, kubernetes.io/egress-bandwidth: 1P",
             "nodeName: b"));
  EXPECT_THAT(ScoresOf("NodeBandwidthFit", next), ElementsAre(Pair("a", 100), Pair("b", 0)));
}

TEST_F(Bandwidth, EachPluginGetsItsOwnArgs) {
  SetProfile("berth", R"(pluginConfig: [
      {name: NodeResourcesFit, args: {ignoredResources: [example.com/key]}},
      {name: NodeBandwidthFit, args: {nodeBandwidth: 9G}}])");
  Set(MakePod("web", "example.com/key: 1",
              "metadata: {annotations: {kubernetes.io/egress-bandwidth: 5G}}"));
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Bandwidth, TheDefaultsAreBinaryAndMessagesSaySo) {
  SetProfile("berth", "");
  Set(Asking("exact", "kubernetes.io/egress-bandwidth: 924Mi"));
  Set(Asking("extra", "kubernetes.io/egress-bandwidth: 1k"));
  EXPECT_EQ(NodeOf("exact"), "a");
  EXPECT_THAT(MessageOf("extra"), HasSubstr("default bandwidth of 1Gi bit/s"));
}

TEST_F(Bandwidth, FilterAndScoreEachWorkWithoutTheOtherPoints) {
  const auto only_at = [&](std::string_view point) {
    SetProfile("berth",
               fmt::format("plugins: {{multiPoint: {{disabled: [{0}]}}, {1}: {{enabled: [{0}]}}}}",
                           "{name: NodeBandwidthFit}", point));
  };
  AddNode("b", "2G");
  only_at("filter");
  Set(Asking("wide", "kubernetes.io/egress-bandwidth: 5G"));
  EXPECT_THAT(MessageOf("wide"), HasSubstr("2 Insufficient egress bandwidth"));
  Delete("wide");
  only_at("score");
  EXPECT_THAT(ScoresOf("NodeBandwidthFit", Asking("next", "kubernetes.io/egress-bandwidth: 1M")),
              ElementsAre(Pair("a", 51), Pair("b", 100)));
}

TEST_F(Bandwidth, AHundredOfTheLargestLimitsDoNotOverflowTheScore) {
  AddNode("b", "1P");
  for (int i = 0; i < 100; ++i) {
    Set(Asking(fmt::format("p{}", i), "berth.dev/egress-request: 1k, etri.io/egress-bw-limit: 1P",
               "nodeName: a"));
  }
  EXPECT_THAT(ScoresOf("NodeBandwidthFit", Asking("next", "kubernetes.io/egress-bandwidth: 1M")),
              ElementsAre(Pair("a", 0), Pair("b", 100)));
}

TEST_F(Bandwidth, AHoldKeepsBandwidthForItsOwner) {
  Set(MakeReservation("launch", "", "bandwidth: {egress: 800M}"));
  Set(Asking("stranger", "kubernetes.io/egress-bandwidth: 200M"));
  EXPECT_THAT(MessageOf("stranger"), HasSubstr("had egress bandwidth reserved for other pods"));
  Set(MakeOwner("web", "", "metadata: {annotations: {kubernetes.io/egress-bandwidth: 800M}}"));
  EXPECT_EQ(ClaimOf("web"), "launch");
}

}  // namespace
}  // namespace berth::scheduler::testing
