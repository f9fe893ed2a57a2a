// Reservations that are `like` a workload, and Pools that adopt its pods.

#include <gmock/gmock.h>

#include "api/codec/limit_range.h"
#include "api/codec/runtime_class.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

constexpr std::string_view kOneCpu = "containers: [{resources: {requests: {cpu: 1}}}]";
constexpr std::string_view kApart =
    "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
    "kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}";

class Alike : public ::testing::Test, public Rig {
 protected:
  Alike() {
    for (const char* name : {"a", "b"}) Set(MakeNode(name, "cpu: 4, memory: 8Gi"));
  }

  static std::string Template(std::string_view spec) {
    return fmt::format(
        "template: {{metadata: {{labels: {{app: web}}}}, spec: {{schedulerName: berth, {}}}}}",
        spec);
  }

  // The Deployment web, and the ReplicaSet of this template.
  void Deploy(std::string_view spec = kOneCpu, std::string_view more = "") {
    spec_ = fmt::format("{}, {}", spec, more);
    auto web = MakeObject<api::Deployment>("web", fmt::format("spec: {{{}}}", Template(spec_)));
    web.meta.generation = ++revision_;
    auto set = MakeObject<api::ReplicaSet>(fmt::format("web-{}", revision_),
                                           fmt::format("spec: {{{}}}", Template(spec_)));
    set.meta.controller = {"Deployment", "web", "web"};
    Set(set);
    Set(web);
  }

  // A pod of the newest template, as `admission` changes it.
  void AddReplica(const std::string& name, std::string_view admission = "") {
    auto pod = MakeObject<api::Pod>(name, fmt::format("spec: {{schedulerName: berth, {}}}", spec_),
                                    fmt::format("spec: {{{}}}", admission));
    const std::string set = fmt::format("web-{}", revision_);
    pod.meta.labels["app"] = "web";
    pod.meta.controller = {"ReplicaSet", set, set};
    pod.meta.created = now;
    Set(pod);
    Advance(1s);
  }

  void Reserve(std::string_view spec, std::string_view like = "kind: Deployment, name: web",
               std::string_view name = "launch") {
    Set(MakeObject<api::Reservation>(name, fmt::format("spec: {{like: {{{}}}, {}}}", like, spec)));
  }

  void AddRivals(int count, std::string_view requests = "cpu: 1") {
    for (int i = 0; i < count; ++i) Set(MakePod(fmt::format("rival-{}", rivals_++), requests));
  }

  const api::Reservation::Status& Status() const { return StatusOf("launch"); }
  std::string Ready(const std::string& name = "launch") const {
    const api::Condition& it = StatusOf(name).conditions.at(0);
    return fmt::format("{} {}: {}", it.status, it.reason, it.message);
  }
  std::vector<std::string> SlotNodes(const std::string& name = "launch") const {
    std::vector<std::string> names;
    for (const auto& slot : StatusOf(name).slots) names.push_back(slot.node);
    return names;
  }

  void AddLocalVolume(const std::string& name, std::string_view node, std::string_view spec = "") {
    Set(MakeObject<api::StorageClass>(
        "local",
        "provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer"));
    Set(MakeObject<api::PersistentVolume>(
        name,
        fmt::format(
            "status: {{phase: Available}}, spec: {{storageClassName: local, capacity: {{storage: "
            "1Gi}}, nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: [{{key: "
            "kubernetes.io/hostname, operator: In, values: [{}]}}]}}]}}}}, {}}}",
            node, spec)));
  }
  void AddStatefulSet(std::string_view name = "db") {
    Set(MakeObject<api::StatefulSet>(
        name, fmt::format("spec: {{{}, volumeClaimTemplates: [{{metadata: {{name: data}}, spec: "
                          "{{storageClassName: local}}}}]}}",
                          Template(kOneCpu))));
  }

 private:
  std::string spec_;
  int revision_ = 0;
  int rivals_ = 0;
};

TEST_F(Alike, ASlotHasTheDefaultsAndTheRuntimeAndTheClassOfThePod) {
  Set(MakeNode("b", "cpu: 4, memory: 8Gi", "metadata: {labels: {kata: 'yes'}}"));
  Set(MakeObject<codec::LimitRange>(
      "sizes", "spec: {limits: [{type: Container, defaultRequest: {cpu: 1}}]}"));
  Set(MakeObject<codec::RuntimeClass>(
      "kata", "overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {kata: 'yes'}}"));
  Set(MakeObject<api::PriorityClass>("high", "value: 100"));
  Deploy("containers: [{name: app}], runtimeClassName: kata, priorityClassName: high");
  Reserve("count: 2");
  EXPECT_EQ(Status().size.ToString(), "cpu=1250m");
  EXPECT_EQ(Status().priority_class, "high");
  EXPECT_EQ(Status().reuse, api::Reservation::Reuse::kPool);
  EXPECT_THAT(SlotNodes(), ElementsAre("b", "b"));
}

TEST_F(Alike, SlotsFollowAnEditOfTheWorkloadOrOfItsLimitRange) {
  Deploy();
  Reserve("count: 2");
  Deploy("containers: [{resources: {requests: {cpu: 2}}}]",
         "nodeSelector: {kubernetes.io/hostname: b}");
  EXPECT_THAT(SlotNodes(), ElementsAre("b", "b"));
  EXPECT_EQ(Used("b"), 4000);
  Set(MakeObject<codec::LimitRange>(
      "sizes", "spec: {limits: [{type: Container, defaultRequest: {memory: 1Gi}}]}"));
  Advance(1s);
  EXPECT_EQ(Status().size.ToString(), "cpu=2, memory=1Gi");
  EXPECT_THAT(Ready(), HasSubstr("True"));
}

TEST_F(Alike, ASidecarOfTheNewestPodIsRememberedWhenNoPodIsLeftAndAddsToANewTemplate) {
  Deploy();
  Reserve("count: 2");
  AddReplica(
      "one",
      "containers: [{resources: {requests: {cpu: 1}}}, {resources: {requests: {cpu: 100m}}}]");
  EXPECT_EQ(Status().size.ToString(), "cpu=1100m");
  Delete("one");
  Restart();
  Deploy("containers: [{resources: {requests: {cpu: 500m}}}]");
  EXPECT_EQ(Status().size.ToString(), "cpu=600m");
  AddReplica("two");
  EXPECT_EQ(Status().size.ToString(), "cpu=500m") << "the sidecar is no longer injected";
}

TEST_F(Alike, APodOfAnOlderLargerTemplateIsNotTakenForASidecar) {
  Deploy("containers: [{resources: {requests: {cpu: 2}}}]");
  AddReplica("old");
  Deploy();
  Reserve("count: 1");
  EXPECT_EQ(Status().size.ToString(), "cpu=1");
}

TEST_F(Alike, StatedFieldsReplaceTheSizeAndNarrowTheNodes) {
  Deploy();
  Reserve("count: 2, resources: {cpu: 2}, placement: {nodeSelector: {kubernetes.io/hostname: a}}");
  EXPECT_EQ(Used("a"), 4000);
  Reserve("count: 3, resources: {cpu: 2}, placement: {nodeSelector: {kubernetes.io/hostname: a}}");
  EXPECT_THAT(Ready(), HasSubstr("1 node(s) didn't match the Reservation's placement"));
}

TEST_F(Alike, AMissingWorkloadIsAConditionAndItsSlotsStayUntilItIsBack) {
  Reserve("count: 2");
  EXPECT_EQ(Ready(), "False WorkloadNotFound: there is no Deployment web");
  Deploy();
  EXPECT_THAT(Ready(), HasSubstr("True"));
  Remove(MakeObject<api::Deployment>("web", ""));
  Restart();
  Advance(1h);
  EXPECT_THAT(Ready(), HasSubstr("WorkloadNotFound"));
  EXPECT_EQ(Used("a") + Used("b"), 2000);
}

TEST_F(Alike, ItIsNotReadyForPodsThatWouldNeverClaimASlot) {
  Reserve("count: 1", "kind: Job, name: train");
  int64_t generation = 0;
  const auto ready_with = [&](std::string_view pod) {
    auto job = MakeObject<api::Job>("train", fmt::format("spec: {{{}}}", Template(kOneCpu)),
                                    fmt::format("spec: {{template: {{{}}}}}", pod));
    job.meta.generation = ++generation;
    Set(job);
    return Ready();
  };
  EXPECT_THAT(ready_with("spec: {schedulerName: null}"),
              HasSubstr("False OwnerNotScheduledByBerth"));
  EXPECT_THAT(ready_with("spec: {nodeName: a}"), HasSubstr("pass no scheduler"));
  EXPECT_THAT(ready_with("spec: {runtimeClassName: kata}"), HasSubstr("no RuntimeClass"));
  EXPECT_THAT(ready_with("spec: {containers: [{name: app}]}"), HasSubstr("request no resources"));
  EXPECT_THAT(ready_with("metadata: {annotations: {berth.dev/claim: Never}}"),
              HasSubstr("False WorkloadUnusable"));
  Set(MakeObject<api::Namespace>("shop", "", "metadata: {labels: {berth.dev/schedule: 'true'}}"));
  EXPECT_THAT(ready_with("spec: {schedulerName: null}"), HasSubstr("True"));
}

TEST_F(Alike, ASizeThatNoNodeCouldFitTakesNoMoreRoom) {
  Deploy();
  Reserve("count: 2");
  Deploy("containers: [{resources: {requests: {cpu: 500}}}]");
  EXPECT_THAT(Ready(), HasSubstr("False"));
  EXPECT_EQ(Used("a") + Used("b"), 2000);
}

TEST_F(Alike, ItIsNotReadyForPodsWhoseLimitsOrScopeAQuotaWouldRefuse) {
  Set(MakeObject<api::ResourceQuota>("limits", "spec: {hard: {limits.cpu: 4}}"));
  Deploy("containers: [{resources: {requests: {cpu: 500m}, limits: {cpu: 2}}}]");
  Reserve("count: 6");
  EXPECT_THAT(Ready(), HasSubstr("False QuotaLimit: 4 of 6"));
  Set(MakeObject<api::ResourceQuota>("brief", "spec: {hard: {pods: 1}, scopes: [Terminating]}"));
  Deploy(kOneCpu, "activeDeadlineSeconds: 60");
  Advance(1s);
  EXPECT_EQ(Status().held, 1);
}

TEST_F(Alike, ItIsNotReadyOnceItsNamespaceStopsSendingPodsToBerth) {
  Set(MakeObject<api::Namespace>("shop", "", "metadata: {labels: {berth.dev/schedule: 'true'}}"));
  Set(MakeObject<api::Job>("train", fmt::format("spec: {{template: {{spec: {{{}}}}}}}", kOneCpu)));
  Reserve("count: 2", "kind: Job, name: train");
  api::Pod pod = MakePod("train-1", "cpu: 1");
  pod.meta.controller = {"Job", "train", "train"};
  Set(pod);
  Advance(1s);
  EXPECT_THAT(Ready(), HasSubstr("True"));
  Set(MakeObject<api::Namespace>("shop", ""));
  Advance(1s);
  EXPECT_THAT(Ready(), HasSubstr("False OwnerNotScheduledByBerth"));
}

TEST_F(Alike, ItIsNotReadyWhileItsSlotsAreInUseWhereTheNextPodCannotGo) {
  Deploy();
  AddReplica("old", "nodeName: a");
  Reserve("count: 1, adopt: true");
  Deploy(kOneCpu, "nodeSelector: {kubernetes.io/hostname: b}");
  EXPECT_THAT(Ready(), HasSubstr("False Unschedulable: slot 0 is in use on node a"));
  Delete("old");
  Advance(1s);
  EXPECT_THAT(Ready(), HasSubstr("True"));
  EXPECT_THAT(SlotNodes(), ElementsAre("b"));
}

TEST_F(Alike, AMadeUpClaimChoosesNeitherTheNumberNorTheNodeOfASlot) {
  Deploy(kOneCpu, "nodeSelector: {kubernetes.io/hostname: a}");
  for (const auto& [node, id] : {std::pair("a", INT64_MAX), {"a", -5}, {"b", 7}}) {
    Set(MakeOwner(fmt::format("pod{}", id), "cpu: 100m",
                  fmt::format("spec: {{nodeName: {}}}, metadata: {{annotations: "
                              "{{berth.dev/claimed: launch/launch/{}}}}}",
                              node, id)));
  }
  Reserve("count: 3, owners: [{selector: {}}]");
  EXPECT_THAT(SlotNodes(), ElementsAre("a", "a", "a"));
  Delete("launch");
  EXPECT_EQ(Used("a"), 200);
}

TEST_F(Alike, HoldsThatHoldNothingDelayNobodysRehearsal) {
  for (int i = 0; i < 20; ++i)
    Reserve("count: 1000", "kind: Job, name: none", fmt::format("idle-{}", i));
  Deploy(kOneCpu, kApart);
  Reserve("count: 2");
  Advance(1s);
  Set(MakeOwner("shunned", "cpu: 1", "spec: {nodeName: a}"));
  Advance(1s);
  EXPECT_THAT(Ready(), HasSubstr("False"));
}

TEST_F(Alike, AdoptingBuysLesserPodsNoPriorityBeyondTheQuotaOfItsClass) {
  Set(MakeObject<api::PriorityClass>("high", "value: 100"));
  Set(MakeObject<api::ResourceQuota>(
      "high",
      "spec: {hard: {cpu: 1}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, "
      "operator: In, values: [high]}]}}"));
  Deploy();
  for (const char* name : {"one", "two", "three"}) AddReplica(name);
  Reserve("count: 3, adopt: true, priorityClassName: high");
  Advance(1s);
  EXPECT_EQ(Status().held, 1);
}

TEST_F(Alike, ALoweredDefaultIsNoAdditionAndStatedResourcesLeaveTheOthers) {
  const auto set_default = [&](std::string_view memory) {
    Set(MakeObject<codec::LimitRange>(
        "sizes",
        fmt::format("spec: {{limits: [{{type: Container, defaultRequest: {{memory: {}}}}}]}}",
                    memory)));
    Advance(1s);
  };
  set_default("4Gi");
  Deploy();
  AddReplica("one", "containers: [{resources: {requests: {cpu: 1, memory: 4Gi}}}]");
  Reserve("count: 1, resources: {cpu: 2}");
  set_default("1Gi");
  EXPECT_EQ(Status().size.ToString(), "cpu=2, memory=1Gi");
}

TEST_F(Alike, AMissingPriorityClassKeepsItFromBeingReady) {
  Set(MakeObject<api::PriorityClass>("low", "value: -1"));
  Deploy(kOneCpu, "priorityClassName: high");
  Reserve("count: 1");
  EXPECT_THAT(Ready(), HasSubstr("False WorkloadUnusable"));
}

TEST_F(Alike, WithoutLikeASlotIsNoLongerJudgedAsThatPod) {
  Deploy(kOneCpu, kApart);
  Reserve("count: 2");
  Set(MakeOwner("shunned", "cpu: 1", "spec: {nodeName: a}"));
  AddRivals(5);
  Advance(1s);
  ASSERT_THAT(Ready(), HasSubstr("False"));
  Set(MakeReservation("launch", "cpu: 1", "count: 2, reuse: Pool"));
  EXPECT_THAT(Ready(), HasSubstr("True"));
}

TEST_F(Alike, SurveysThatTakeLongLeaveTimeForPods) {
  Deploy();
  for (const char* name : {"launch", "second", "third"})
    Reserve("count: 1", "kind: Deployment, name: web", name);
  engine->Apply(std::make_shared<const api::Pod>(MakePod("plain", "cpu: 1")), now);
  bool is_placed = false;
  for (int step = 0; step < 100 && !is_placed; ++step) {
    engine->Apply(std::make_shared<const api::Service>(MakeObject<api::Service>("churn", "")));
    engine->Step(now += 1s);
    is_placed = engine->cluster().ledger.FindPod("plain") != nullptr;
  }
  EXPECT_TRUE(is_placed);
}

TEST_F(Alike, APodTemplateIsOwnedByThePodsWithItsLabelsEvenOnceItHasGone) {
  Set(MakeObject<api::PodTemplate>("web", Template(kOneCpu)));
  Reserve("count: 1", "kind: PodTemplate, name: web");
  Remove(MakeObject<api::PodTemplate>("web", ""));
  Restart();
  Set(MakeOwner("web", "cpu: 1"));
  EXPECT_EQ(ClaimOf("web"), "launch");
}

TEST_F(Alike, SlotsKeepApartFromRunningPodsAndFromEachOther) {
  Deploy(kOneCpu, kApart);
  AddReplica("one", "nodeName: a");
  Reserve("count: 2");
  EXPECT_THAT(SlotNodes(), ElementsAre("b"));
  EXPECT_THAT(Ready(), HasSubstr("anti-affinity"));
  Set(MakeNode("c", "cpu: 4"));
  EXPECT_THAT(SlotNodes(), ElementsAre("b", "c"));
}

TEST_F(Alike, ASlotMovesWhenAPodThatItsOwnerShunsComesAndMeanwhileIsNotReady) {
  Set(MakeNode("b", "cpu: 4", "spec: {unschedulable: true}"));
  Deploy(kOneCpu, kApart);
  Reserve("count: 1");
  Set(MakeOwner("shunned", "cpu: 1", "spec: {nodeName: a}"));
  Advance(1s);
  EXPECT_THAT(Ready(), HasSubstr("no longer suit"));
  Set(MakeNode("b", "cpu: 4"));
  EXPECT_THAT(SlotNodes(), ElementsAre("b"));
  EXPECT_THAT(Ready(), HasSubstr("True"));
}

TEST_F(Alike, TwoReservationsDoNotCountOnOneHostPort) {
  Deploy("containers: [{ports: [{hostPort: 80}], resources: {requests: {cpu: 1}}}]");
  Reserve("count: 1");
  Advance(1s);
  Reserve("count: 2", "kind: Deployment, name: web", "second");
  Advance(1s);
  EXPECT_THAT(Ready(), HasSubstr("True"));
  EXPECT_THAT(Ready("second"), HasSubstr("free ports"));
  EXPECT_EQ(Used("a"), 1000);
  EXPECT_EQ(Used("b"), 1000);
}

TEST_F(Alike, SlotsSpreadAsTheirPodsMustAndEveryPodThenRuns) {
  Set(MakeNode("a", "cpu: 40"));
  Set(MakeNode("b", "cpu: 2"));
  Deploy(kOneCpu,
         "topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 1, "
         "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]");
  Reserve("count: 6");
  EXPECT_EQ(Status().held, 5);
  AddRivals(40);
  for (int i = 0; i < 5; ++i) AddReplica(fmt::format("web-{}", i));
  EXPECT_EQ(Status().claimed, 5);
}

TEST_F(Alike, SlotsThatMustSpreadAllOutlastALongCordonOfOneNode) {
  Deploy(kOneCpu,
         "topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 1, "
         "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]");
  Reserve("count: 6");
  AddRivals(8);
  Set(MakeNode("a", "cpu: 4, memory: 8Gi", "spec: {unschedulable: true}"));
  Advance(1s);
  Advance(1h);
  EXPECT_EQ(Status().held, 1);
  Set(MakeNode("a", "cpu: 4, memory: 8Gi"));
  EXPECT_EQ(Status().held, 6);
}

TEST_F(Alike, EachSlotOfAStatefulSetHasAVolumeOfItsOwn) {
  AddLocalVolume("one", "b");
  AddLocalVolume("two", "b");
  AddStatefulSet();
  Reserve("count: 3", "kind: StatefulSet, name: db");
  EXPECT_THAT(SlotNodes(), ElementsAre("b", "b"));
  EXPECT_THAT(Ready(), HasSubstr("didn't find available persistent volumes"));

  AddStatefulSet("other");
  Reserve("count: 1", "kind: StatefulSet, name: other", "second");
  EXPECT_THAT(SlotNodes("second"), ElementsAre());
  AddLocalVolume("three", "a");
  Advance(1s);
  EXPECT_THAT(SlotNodes(), ElementsAre("b", "b", "a"));
}

TEST_F(Alike, APodOfAStatefulSetLeavesTheSlotThatALaterOnesVolumeNeeds) {
  AddLocalVolume("kept", "a", "claimRef: {namespace: shop, name: data-db-0}");
  AddLocalVolume("spare-a", "a");
  AddLocalVolume("spare-b", "b");
  Set(MakeObject<api::PersistentVolumeClaim>(
      "data-db-0", "spec: {volumeName: kept}",
      "metadata: {annotations: {pv.kubernetes.io/bind-completed: 'yes'}}"));
  Set(MakeNode("a", "cpu: 1"));
  AddStatefulSet();
  Reserve("count: 2", "kind: StatefulSet, name: db");
  ASSERT_THAT(SlotNodes(), ElementsAre("a", "b"));
  api::Pod second = MakeOwner("db-1", "cpu: 1");
  second.meta.controller = {"StatefulSet", "db", "db"};
  Set(second);
  EXPECT_EQ(NodeOf("db-1"), "b");
}

TEST_F(Alike, ARolloutSpendsNoHeadroom) {
  Deploy();
  for (const char* name : {"old-1", "old-2"}) AddReplica(name);
  Reserve("count: 4, adopt: true");
  AddRivals(8);
  EXPECT_EQ(Status().claimed, 2);
  Deploy();
  for (const char* i : {"1", "2"}) {
    AddReplica(fmt::format("new-{}", i));
    Delete(fmt::format("old-{}", i));
    Restart();
  }
  for (const char* name : {"new-3", "new-4"}) AddReplica(name);
  EXPECT_EQ(Status().claimed, 4);
}

TEST_F(Alike, ASurgeBeyondTheCountIsAdoptedWhenASlotFallsIdle) {
  Deploy();
  AddReplica("old", "nodeName: a");
  Reserve("count: 1, adopt: true");
  AddReplica("new", "nodeName: b");
  EXPECT_THAT(SlotNodes(), ElementsAre("a"));
  Delete("old");
  EXPECT_THAT(SlotNodes(), ElementsAre("b"));
  EXPECT_EQ(Used("a") + Used("b"), 1000);
}

TEST_F(Alike, OnAFullClusterAPoolThatIsMadeAgainIsReadyAndHoldsNothingTwice) {
  Deploy();
  Reserve("count: 2, adopt: true");
  for (const char* name : {"one", "two"}) AddReplica(name);
  AddRivals(7);
  Delete("launch");
  Reserve("count: 2, adopt: true", "kind: Deployment, name: web", "again");
  EXPECT_THAT(Ready("again"), HasSubstr("True"));
  Restart();
  Delete("one");
  EXPECT_EQ(NodeOf("rival-6"), "");
  AddReplica("three");
  EXPECT_EQ(ClaimOf("three"), "again");
}

TEST_F(Alike, NoPodIsAdoptedTwiceOrIfItsReplacementCouldNotClaimTheSlot) {
  Set(MakeOwner("ours", "cpu: 1", "spec: {nodeName: a}"));
  Set(MakeOwner("stock", "cpu: 1", "spec: {nodeName: a, schedulerName: default-scheduler}"));
  Set(MakeReservation("launch", "cpu: 1", "count: 2, adopt: true"));
  Set(MakeReservation("second", "cpu: 1", "adopt: true"));
  EXPECT_EQ(Status().claimed, 1);
  EXPECT_EQ(StatusOf("second").claimed, 0);
  Delete("launch");
  Advance(1s);
  EXPECT_THAT(StatusOf("second").slots.at(0).adopted, ElementsAre("ours"));
}

TEST_F(Alike, SmallOwnersShareAnAdoptingSlot) {
  for (const char* name : {"one", "two", "three"})
    Set(MakeOwner(name, "cpu: 1", "spec: {nodeName: a}"));
  Set(MakeReservation("launch", "cpu: 4", "adopt: true"));
  EXPECT_THAT(Status().slots.at(0).adopted, UnorderedElementsAre("one", "two", "three"));
  EXPECT_EQ(Used("a"), 4000);
}

TEST_F(Alike, AdoptingCostsNoQuotaButCountsAgainstAPolicy) {
  for (const char* name : {"one", "two"}) Set(MakeOwner(name, "cpu: 1", "spec: {nodeName: a}"));
  Set(MakeObject<api::ResourceQuota>("team", "spec: {hard: {cpu: 2, pods: 2}}"));
  Set(MakeReservation("launch", "cpu: 1", "count: 2, adopt: true"));
  Advance(1s);
  EXPECT_THAT(Ready(), HasSubstr("True"));
  Set(MakeObject<api::ReservationPolicy>("caps", "spec: {maxHeld: {cpu: 1}}"));
  Advance(1s);
  EXPECT_EQ(Status().held, 1);
}

TEST_F(Alike, AOnceSlotStaysSpentAfterARestartThoughItsPodHasBeenAdopted) {
  Set(MakeReservation("once", "cpu: 1", "count: 2"));
  Set(MakeOwner("web", "cpu: 1"));
  Set(MakeReservation("launch", "cpu: 1", "adopt: true"));
  Restart();
  EXPECT_EQ(Status().claimed, 1);
  EXPECT_EQ(StatusOf("once").claimed, 1);
}

}  // namespace
}  // namespace berth::scheduler::testing
