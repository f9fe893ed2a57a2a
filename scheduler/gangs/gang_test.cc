#include "scheduler/config/profile_decoder.h"
#include "scheduler/gangs/testing.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class PodGroups : public GangTest {
 protected:
  void JoinVolcanos(int index, std::string_view task) {
    AddPod(fmt::format("red-{}", index), 1, "",
           fmt::format("annotations: {{{}: red, {}: {}}}", api::kVolcanoGroupKey,
                       api::kVolcanoTaskKey, task));
  }
  void SetVolcanos(std::string_view spec) {
    rig.Set(MakeObject<api::VolcanoPodGroup>("red", fmt::format("spec: {{{}}}", spec)));
  }
  void AddZonedNode(std::string_view name, std::string_view zone, int gpus) {
    rig.Set(MakeNode(name, Gpus(gpus), fmt::format("metadata: {{labels: {{zone: {}}}}}", zone)));
  }
  static std::string InTheZoneOf(std::string_view labels) {
    return fmt::format(
        "affinity: {{podAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: "
        "[{{topologyKey: zone, labelSelector: {{matchLabels: {{{}}}}}}}]}}}}",
        labels);
  }
};

TEST_F(PodGroups, OfTwoThatArriveInterleavedOneRunsAndThenTheOther) {
  AddNodes("ab");
  SetPodGroup("red", "minMember: 2");
  SetPodGroup("blue", "minMember: 2");
  for (int i = 0; i < 2; ++i) {
    Join("red", i, 8);
    Join("blue", i, 8);
  }
  EXPECT_EQ(NodesOf("red") + "/" + NodesOf("blue"), "ab/");
  rig.Delete("red-0");
  rig.Delete("red-1");
  EXPECT_EQ(NodesOf("blue"), "ab");
}

TEST_F(PodGroups, OneThatWaitsIsTriedOnlyAfterAChangeThatMayHelp) {
  AddNodes("abcd");
  Occupy("on-a", "a", 2);
  for (const std::string node : {"b", "c", "d"}) Occupy("on-" + node, node, 6);
  AddGang("red", 3, 4);
  const int attempts = rig.AttemptsOf("red-0");
  for (int i = 0; i < 20; ++i) {
    AddPod("small", 1, "nodeSelector: {kubernetes.io/hostname: b}");
    ASSERT_EQ(rig.NodeOf("small"), "b");
    rig.Delete("small");
    SetPodGroup("another", "minMember: 9");
    Pass(1s);
  }
  EXPECT_EQ(rig.AttemptsOf("red-0"), attempts);
  rig.Delete("on-b");
  EXPECT_EQ(NodesOf("red"), "abb");
}

TEST_F(PodGroups, OneThatKeepsFailingIsTriedOnceASecondAndMissesNoChange) {
  AddNodes("ab");
  Occupy("big", "b", 8);
  AddGang("red", 3, 4);
  for (int i = 0; i < 100; ++i) {
    AddPod("small", 1);
    rig.Delete("small");
  }
  EXPECT_LT(rig.AttemptsOf("red-0"), 10);
  rig.Delete("big");
  Pass(1s);
  EXPECT_EQ(NodesOf("red").size(), 3);
}

TEST_F(PodGroups, NoNumberOfTriesBindsAPartOfOne) {
  AddNodes("a");
  AddGang("red", 2, 8);
  for (int i = 0; i < 50; ++i) {
    AddNode("a", fmt::format("metadata: {{labels: {{try: '{}'}}}}", i));
    Pass(20s);
  }
  EXPECT_GT(rig.AttemptsOf("red-0"), 50);
  EXPECT_EQ(NodesOf("red"), "");
}

TEST_F(PodGroups, TheNextLeaderBindsTheRestBeforeAnyOtherPod) {
  AddNodes("ab");
  rig.hold_binds = true;
  AddGang("red", 2, 8);
  AddPod("higher", 8, "priority: 100, preemptionPolicy: Never");
  rig.FinishBind();
  ASSERT_EQ(NodesOf("red").size(), 1);
  rig.hold_binds = false;
  rig.Restart();
  EXPECT_EQ(NodesOf("red"), "ab");
}

TEST_F(PodGroups, APodThatNamesItsNodeBuysItsGangNoPlaceInTheQueue) {
  AddNodes("ab");
  Occupy("old", "b", 8, "priority: 100");
  SetPodGroup("red", "minMember: 2");
  Join("red", 0, 8, "nodeName: a");
  Join("red", 1, 8);
  AddPod("higher", 8, "priority: 100, preemptionPolicy: Never");
  Pass(20s);
  rig.Delete("old");
  EXPECT_EQ(rig.NodeOf("higher"), "b");
}

TEST_F(PodGroups, AReplacementBindsAloneOnceAnotherPodOfItsJobHasSucceeded) {
  AddNodes("a");
  AddGang("red", 4, 1);
  rig.Delete("red-0");
  rig.Delete("red-1");
  Join("red", 4, 1);
  rig.pods.at("red-4").meta.controller = {"Job", "train", "train"};
  rig.Set(rig.pods.at("red-4"));
  ASSERT_EQ(rig.NodeOf("red-4"), "");
  rig.Set(MakeObject<api::Job>("train", "status: {succeeded: 1}"));
  EXPECT_EQ(rig.NodeOf("red-4"), "a");
}

TEST_F(PodGroups, TooFewPodsHoldNothingAllSayHowManyAndALowerMinimumBindsThem) {
  AddNodes("a");
  SetPodGroup("red", "minMember: 5");
  for (int i = 0; i < 4; ++i) Join("red", i, 1);
  rig.Delete("red-3");
  Pass(2min);
  EXPECT_THAT(rig.reservations, IsEmpty());
  for (const char* pod : {"red-0", "red-1", "red-2"})
    EXPECT_EQ(rig.MessageOf(pod), "waiting for its gang red, which has 3 of 5 pods");
  SetPodGroup("red", "minMember: 3");
  EXPECT_EQ(NodesOf("red"), "aaa");
}

TEST_F(PodGroups, ALargeOnesPodsAreToldOnceTheyStopArriving) {
  AddNodes("a");
  SetPodGroup("red", "minMember: 30");
  for (int i = 0; i < 20; ++i) Join("red", i, 1);
  EXPECT_EQ(rig.MessageOf("red-19"), "");
  Pass(1s);
  for (const char* pod : {"red-0", "red-12", "red-19"})
    EXPECT_EQ(rig.MessageOf(pod), "waiting for its gang red, which has 20 of 30 pods");
}

TEST_F(PodGroups, PodsWaitForAMissingOneAndGoWhenItIsMade) {
  AddNodes("a");
  for (int i = 0; i < 3; ++i) Join("red", i, 1);
  EXPECT_THAT(rig.MessageOf("red-0"),
              HasSubstr(R"(waiting for its PodGroup "red" (scheduling.x-k8s.io/v1alpha1))"));
  Pass(5s);
  SetPodGroup("red", "minMember: 1");
  EXPECT_EQ(NodesOf("red"), "aaa");
}

TEST_F(PodGroups, ADriverWaitsForMinResourcesAndNothingIsGatheredForPodsToCome) {
  AddNodes("ab");
  Occupy("old", "b", 8);
  SetPodGroup("red", "minMember: 1, minResources: {nvidia.com/gpu: 12}");
  Join("red", 0, 1);
  Pass(10min);
  EXPECT_THAT(rig.MessageOf("red-0"), HasSubstr("the cluster lacks nvidia.com/gpu=4"));
  EXPECT_THAT(rig.reservations, IsEmpty());
  rig.Delete("old");
  Pass(1s);
  EXPECT_NE(NodesOf("red"), "");
}

TEST_F(PodGroups, MinResourcesCountsTheGangsOwnSlotsAndPodsThatItMayEvict) {
  AddNodes("ab");
  Occupy("low", "b", 8);
  rig.Set(MakeReservation(
      "workers", Gpus(8),
      fmt::format("owners: [{{selector: {{matchLabels: {{{}: red}}}}}}], reuse: Pool",
                  api::kPodGroupKey)));
  SetPodGroup("red", "minMember: 1, minResources: {nvidia.com/gpu: 16}");
  Join("red", 0, 1, "priority: 5");
  EXPECT_EQ(NodesOf("red"), "a");
}

TEST_F(PodGroups, ItsTimeoutBoundsTheWaitForVictims) {
  AddNodes("ab");
  Occupy("low", "b", 8);
  SetPodGroup("red", "minMember: 2, scheduleTimeoutSeconds: 5");
  for (int i = 0; i < 2; ++i) Join("red", i, 8, "priority: 5");
  rig.Advance(5s);
  EXPECT_THAT(rig.MessageOf("red-0"), HasSubstr("did not get 2 pods placed in time"));
}

TEST_F(PodGroups, VolcanosNeedsEachOfItsTasks) {
  AddNodes("a");
  SetVolcanos(
      "minMember: 2, minTaskMember: {ps: 1}, queue: q, minResources: {count/pods: 2, pods: 2, "
      "requests.cpu: 1}");
  JoinVolcanos(0, "worker");
  JoinVolcanos(1, "worker");
  EXPECT_EQ(rig.MessageOf("red-1"), "waiting for task ps of its gang red, which has 0 of 1 pods");
  JoinVolcanos(2, "ps");
  EXPECT_EQ(NodesOf("red"), "aaa");
}

TEST_F(PodGroups, VolcanosWithATopologyWaitsAndSaysWhy) {
  AddNodes("a");
  SetVolcanos("minMember: 1, networkTopology: {mode: hard}");
  SetPodGroup("red", "minMember: 1");  // A namesake of the other kind.
  JoinVolcanos(0, "worker");
  EXPECT_THAT(rig.MessageOf("red-0"), HasSubstr("cannot evaluate spec.networkTopology"));
}

TEST_F(PodGroups, UnequalPodsArePlacedLargestFirst) {
  rig.Set(MakeNode("a", "cpu: 8"));
  rig.Set(MakeNode("b", "cpu: 2"));
  SetPodGroup("red", "minMember: 3");
  for (const auto& [name, cpu] : {std::pair("red-0", 1), {"red-1", 1}, {"red-2", 8}}) {
    rig.Set(MakePod(name, fmt::format("cpu: {}", cpu),
                    fmt::format("metadata: {{labels: {{{}: red}}}}", api::kPodGroupKey)));
  }
  EXPECT_EQ(NodesOf("red"), "abb");
}

TEST_F(PodGroups, IfNotAllAreNeededTheSmallestMayDo) {
  AddNodes("a");
  SetPodGroup("red", "minMember: 2");
  Occupy("old", "a", 8);
  Join("red", 0, 8);
  Join("red", 1, 2);
  Join("red", 2, 2);
  rig.Delete("old");
  EXPECT_EQ(rig.NodeOf("red-1") + rig.NodeOf("red-2"), "aa");
}

TEST_F(PodGroups, OneThatMustShareAZoneTriesEach) {
  rig.Set(MakeNode("a", "cpu: 5", "metadata: {labels: {zone: a}}"));
  for (const char* node : {"b", "c", "d"})
    rig.Set(MakeNode(node, "cpu: 2", "metadata: {labels: {zone: b}}"));
  SetPodGroup("red", "minMember: 3");
  const std::string mates = fmt::format("{}: red", api::kPodGroupKey);
  for (const char* pod : {"red-0", "red-1", "red-2"})
    rig.Set(MakePod(
        pod, "cpu: 2",
        fmt::format("metadata: {{labels: {{{}}}}}, spec: {{{}}}", mates, InTheZoneOf(mates))));
  EXPECT_EQ(NodesOf("red"), "bcd");
}

TEST_F(PodGroups, WorkersThatSeekTheirLauncherTakeItToTheZoneWithRoom) {
  for (const char* node : {"a", "b", "c", "d", "e"}) AddZonedNode(node, node, 4);
  AddZonedNode("y", "far", 4);
  AddZonedNode("z", "far", 4);
  SetPodGroup("red", "minMember: 3");
  for (int i = 0; i < 2; ++i) Join("red", i, 4, InTheZoneOf("role: launcher"));
  AddPod("red-2", 0, "", fmt::format("labels: {{{}: red, role: launcher}}", api::kPodGroupKey));
  EXPECT_THAT(NodesOf("red"), ::testing::AnyOf("yyz", "yzz"));
}

TEST(CoschedulingConfiguration, LoadsAsSchedulerPluginsDocumentsIt) {
  for (const char* plugins :
       {"multiPoint: {enabled: [{name: Coscheduling}]}, queueSort: {enabled: [{name: "
        "Coscheduling}], disabled: [{name: '*'}]}",
        "multiPoint: {enabled: [{name: Coscheduling}], disabled: [{name: PrioritySort}]}",
        "queueSort: {enabled: [{name: Coscheduling}], disabled: [{name: '*'}]}, postFilter: "
        "{enabled: [{name: Coscheduling}]}, reserve: {enabled: [{name: Coscheduling}]}"}) {
    const Result<ProfilePtr> profile = ParseProfile(
        "berth",
        ToJson(fmt::format("plugins: {{{}}}, pluginConfig: [{{name: Coscheduling, args: "
                           "{{permitWaitingTimeSeconds: 10, podGroupBackoffSeconds: 10}}}}]",
                           plugins)));
    ASSERT_TRUE(profile) << profile.error().message;
    const Profile::Entry& sorter = (*profile)->At(Point::kQueueSort).at(0);
    EXPECT_EQ(sorter.name, "Coscheduling");
    EXPECT_LT(sorter->QueueSort(MakePod("high", "", "spec: {priority: 1}"), kMonday),
              sorter->QueueSort(MakePod("low", ""), Time()));
  }
}

}  // namespace
}  // namespace berth::scheduler::testing
