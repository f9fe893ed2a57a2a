// The plugins that judge a node by itself: resources, features, taints, affinity and ports.

#include <gmock/gmock.h>

#include "api/codec/device_class.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

class NodePlugins : public ::testing::Test, public Rig {
 protected:
  Evaluation Judge(std::string_view requests, std::string_view spec = "") {
    return Evaluate(*engine, MakePod("web", requests, fmt::format("spec: {{{}}}", spec))).value();
  }
  static std::string Requiring(std::string_view terms) {
    return fmt::format(
        "affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: "
        "{{nodeSelectorTerms: [{}]}}}}}}",
        terms);
  }
};

TEST_F(NodePlugins, ANodeReportsAllReasonsOfItsFirstFailingPluginAndNoOthers) {
  Set(MakeNode("small", "cpu: 1, memory: 1"));
  Set(MakeNode("tainted", "cpu: 1", "spec: {taints: [{key: a, effect: NoExecute}]}"));
  Set(MakeNode("cordoned", "cpu: 1", "spec: {unschedulable: true}"));
  EXPECT_THAT(Judge("cpu: 2, memory: 2").rejections,
              ElementsAre(Pair("Insufficient cpu", 1), Pair("Insufficient memory", 1),
                          Pair("node(s) had untolerated taint(s)", 1),
                          Pair("node(s) were unschedulable", 1)));
}

TEST_F(NodePlugins, AResourceThatThePodDoesNotAskForIsNotCheckedEvenOnAnOverfullNode) {
  Set(MakeNode("a", "cpu: 1, memory: 1Gi"));
  Set(MakePod("hog", "cpu: 5", "spec: {nodeName: a}"));
  EXPECT_THAT(Judge("memory: 1").feasible, ElementsAre("a"));
}

TEST_F(NodePlugins, IgnoredGroupsAreNotChecked) {
  Set(MakeNode("a", "cpu: 1"));
  EXPECT_THAT(Judge("example.com/gpu: 1").feasible, IsEmpty());
  SetProfile(
      "berth",
      "pluginConfig: [{name: NodeResourcesFit, args: {ignoredResourceGroups: [example.com]}}]");
  EXPECT_THAT(Judge("example.com/gpu: 1").feasible, ElementsAre("a"));
}

TEST_F(NodePlugins, EachStrategyScoresByItsFormula) {
  Set(MakeNode("a", "cpu: 4, memory: 1000Mi"));
  const api::Pod pod = MakePod("web", "cpu: 1");  // 25% of CPU, and 20% of memory by padding.
  const auto score_with = [&](std::string_view strategy) {
    SetProfile(
        "berth",
        fmt::format("pluginConfig: [{{name: NodeResourcesFit, args: {{scoringStrategy: {{{}}}}}}}]",
                    strategy));
    return ScoresOf("NodeResourcesFit", pod).at("a");
  };
  EXPECT_EQ(score_with("type: LeastAllocated"), 77);
  EXPECT_EQ(score_with("type: MostAllocated"), 22);
  EXPECT_EQ(score_with("type: RequestedToCapacityRatio, requestedToCapacityRatio: {shape: "
                       "[{utilization: 0, score: 0}, {utilization: 100, score: 10}]}"),
            23);
  EXPECT_EQ(ScoresOf("NodeResourcesBalancedAllocation", pod).at("a"), 87);
}

TEST_F(NodePlugins, From136TheBalanceScoreIsWhatThePodGains) {
  for (const char* name : {"empty", "mended", "worsened"})
    Set(MakeNode(name, "cpu: 4, memory: 4Gi"));
  Set(MakePod("one", "memory: 2Gi", "spec: {nodeName: mended}"));
  Set(MakePod("two", "cpu: 2", "spec: {nodeName: worsened}"));
  const auto scores_of = [&](std::string_view requests) {
    return ScoresOf("NodeResourcesBalancedAllocation", MakePod("web", requests));
  };
  SetServerVersion(1, 35);
  EXPECT_THAT(scores_of("cpu: 2"),
              ElementsAre(Pair("empty", 75), Pair("mended", 100), Pair("worsened", 50)));
  SetServerVersion(1, 36);
  EXPECT_THAT(scores_of("cpu: 2"),
              ElementsAre(Pair("empty", 62), Pair("mended", 87), Pair("worsened", 62)));
  EXPECT_THAT(scores_of("cpu: 1, memory: 1Gi"),
              ElementsAre(Pair("empty", 75), Pair("mended", 75), Pair("worsened", 75)));
}

TEST_F(NodePlugins, PreferNoScheduleCostsScoreButNotFeasibility) {
  Set(MakeNode("a", "cpu: 1"));
  Set(MakeNode("b", "cpu: 1", "spec: {taints: [{key: a, effect: PreferNoSchedule}]}"));
  EXPECT_THAT(ScoresOf("TaintToleration", MakePod("web", "")),
              ElementsAre(Pair("a", 300), Pair("b", 0)));
}

TEST_F(NodePlugins, APodGoesOnlyToAKubeletThatDeclaresAllThatItNeeds) {
  const std::pair<const char*, const char*> needs[] = {
      {"RestartAllContainersOnContainerExits",
       "initContainers: [{restartPolicyRules: [{action: RestartAllContainers}]}]"},
      {"UserNamespacesHostNetworkSupport", "hostNetwork: true, hostUsers: false"},
      {"VolumeBindMountOptions", "containers: [{volumeMounts: [{bindMountOptions: [noexec]}]}]"}};
  std::string all;
  for (const auto& [feature, spec] : needs) {
    Set(MakeNode(feature, "", fmt::format("status: {{declaredFeatures: [Other, {}]}}", feature)));
    all += fmt::format("{}, ", spec);
  }
  for (const auto& [feature, spec] : needs)
    EXPECT_THAT(Judge("", spec).feasible, ElementsAre(feature));
  EXPECT_THAT(Judge("", all).rejections,
              ElementsAre(Pair("node(s) didn't match Pod's required features", 3)));
  for (const char* spec : {"hostNetwork: true", "hostUsers: false",
                           "containers: [{restartPolicyRules: [{action: Restart}]}]"}) {
    EXPECT_EQ(Judge("", spec).feasible.size(), 3) << spec;
  }
  SetServerVersion(1, 35);
  EXPECT_EQ(Judge("", needs[0].second).feasible.size(), 1);
  EXPECT_EQ(Judge("", needs[1].second).feasible.size(), 3) << "no kubelet of 1.35 declares it";
}

TEST_F(NodePlugins, APodThatWaitsForAFeatureGoesOnceAKubeletDeclaresIt) {
  Set(MakeNode("a", "cpu: 1"));
  Set(MakePod("web", "", "spec: {hostNetwork: true, hostUsers: false}"));
  EXPECT_EQ(NodeOf("web"), "");
  Set(MakeNode("a", "cpu: 1", "status: {declaredFeatures: [UserNamespacesHostNetworkSupport]}"));
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(NodePlugins, AResourceOfADeviceClassIsHadOnlyWhereANodeListsItAndThePodSaysSo) {
  Set(MakeNode("a", "cpu: 1"));
  Set(MakePod("train", "example.com/gpu: 1"));
  EXPECT_THAT(MessageOf("train"), ::testing::HasSubstr("Insufficient example.com/gpu"));
  Set(MakeObject<api::DeviceClass>("gpu", "spec: {extendedResourceName: example.com/gpu}"));
  EXPECT_THAT(
      MessageOf("train"),
      ::testing::HasSubstr(
          "1 node(s) had no example.com/gpu, and Berth cannot allocate it from DeviceClass gpu"));
  EXPECT_THAT(Judge("deviceclass.resource.kubernetes.io/nic: 1").rejections,
              ElementsAre(Pair(::testing::EndsWith("from DeviceClass nic"), 1)));
  Set(MakeNode("b", "cpu: 1, example.com/gpu: 1"));
  EXPECT_EQ(NodeOf("train"), "b");
}

TEST_F(NodePlugins, ATolerationCanAskForAGreaterNumber) {
  for (const char* sla : {"900", "950"}) {
    Set(MakeNode(
        sla, "",
        fmt::format("spec: {{taints: [{{key: sla, value: '{}', effect: NoSchedule}}]}}", sla)));
  }
  EXPECT_THAT(Judge("", "tolerations: [{key: sla, operator: Gt, value: '900'}]").feasible,
              ElementsAre("950"));
}

TEST_F(NodePlugins, TermsAreOredExpressionsAndedAndAnEmptyTermMatchesNothing) {
  Set(MakeNode("a", "cpu: 1", "metadata: {labels: {gen: '3', disk: ssd}}"));
  Set(MakeNode("b", "cpu: 1", "metadata: {labels: {gen: '9'}}"));
  const std::string newer = "{key: gen, operator: Gt, values: ['2']}";
  const std::string no_ssd = "{key: disk, operator: NotIn, values: [ssd]}";
  EXPECT_THAT(Judge("", Requiring("{matchExpressions: [" + newer + ", " + no_ssd + "]}")).feasible,
              ElementsAre("b"));
  EXPECT_THAT(Judge("", Requiring("{}, {matchExpressions: [" + newer + "]}")).feasible,
              ElementsAre("a", "b"));
  EXPECT_THAT(Judge("", Requiring("{}")).feasible, IsEmpty());
}

TEST_F(NodePlugins, ADaemonSetsPodWaitsForItsOwnNode) {
  Set(MakeNode("other", "cpu: 1"));
  Set(MakePod("agent", "",
              "spec: {" +
                  Requiring("{matchFields: [{key: metadata.name, operator: In, values: [mine]}]}") +
                  "}"));
  EXPECT_THAT(MessageOf("agent"),
              ::testing::HasSubstr("1 node(s) didn't satisfy plugin(s) [NodeAffinity]"));
  Set(MakeNode("mine", "cpu: 1"));
  EXPECT_EQ(NodeOf("agent"), "mine");
}

TEST_F(NodePlugins, PortsClashByAddressProtocolAndNumber) {
  Set(MakeNode("a", "cpu: 1"));
  const auto with = [](std::string_view port) {
    return fmt::format("containers: [{{ports: [{{hostPort: 80, {}}}]}}]", port);
  };
  Set(MakePod("first", "", "spec: {" + with("hostIP: 127.0.0.2") + "}"));
  EXPECT_THAT(Judge("", with("")).feasible, IsEmpty());
  EXPECT_THAT(Judge("", with("hostIP: 127.0.0.3")).feasible, ElementsAre("a"));
  EXPECT_THAT(Judge("", with("protocol: UDP")).feasible, ElementsAre("a"));
}

}  // namespace
}  // namespace berth::scheduler::testing
