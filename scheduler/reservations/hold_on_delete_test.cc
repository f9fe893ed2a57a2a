// Hold on delete.

#include <gmock/gmock.h>

#include "api/offer_terms.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class HoldingOnDelete : public ::testing::Test, public Rig {
 protected:
  HoldingOnDelete() : Rig(/*shields=*/true) {
    Set(MakeNode("a", "cpu: 4"));
    Scale<api::StatefulSet>("db", 1);
  }

  template <typename T>
  void Scale(std::string_view name, int replicas,
             std::string_view annotations = "berth.dev/hold: 5m") {
    Set(MakeObject<T>(name,
                      fmt::format("spec: {{replicas: {}, selector: {{matchLabels: {{app: {}}}}}}}",
                                  replicas, name),
                      fmt::format("metadata: {{generation: {}, annotations: {{{}}}}}",
                                  ++generation_, annotations)));
  }
  void Deploy(int replicas, std::string_view annotations = "berth.dev/hold: 5m") {
    Scale<api::Deployment>("web", replicas, annotations);
    api::ReplicaSet set = MakeObject<api::ReplicaSet>("web-1", "");
    set.meta.controller = {"Deployment", "web", "web"};
    Set(set);
  }

  void AddDb(std::string_view uid, std::string_view yaml = "") {
    api::Pod pod = MakePod("db-0", "cpu: 4", yaml);
    pod.meta.uid = uid;
    pod.meta.controller = {"StatefulSet", "db", "db"};
    Set(pod);
  }
  void AddWeb(std::string_view name, std::string_view yaml = "") {
    api::Pod pod = MakeOwner(name, "cpu: 2", yaml);
    pod.meta.controller = {"ReplicaSet", "web-1", "web-1"};
    Set(pod);
  }
  void Remove(const std::string& pod) {
    Terminate(pod);
    Delete(pod);
  }
  void Cordon(bool cordoned) {
    Set(MakeNode("a", "cpu: 4", cordoned ? "spec: {unschedulable: true}" : ""));
  }
  int64_t LiveHolds() const {
    return std::ranges::count_if(
        reservations, [](const auto& it) { return !api::IsFinal(it.second.status.phase); });
  }

 private:
  int generation_ = 0;
};

TEST_F(HoldingOnDelete, ItCountsAgainstTheQuotasThatItsPodDid) {
  Set(MakeObject<api::ResourceQuota>("lasting",
                                     "spec: {hard: {cpu: 1}, scopes: [NotTerminating]}"));
  Set(MakeObject<api::ResourceQuota>("brief", "spec: {hard: {cpu: 4}, scopes: [Terminating]}"));
  AddDb("first", "spec: {activeDeadlineSeconds: 600}");
  Remove("db-0");
  Advance(1s);
  EXPECT_EQ(HoldFor("first")->status.held, 1);
  Set(MakeObject<api::ResourceQuota>("brief", "spec: {hard: {cpu: 3}, scopes: [Terminating]}"));
  Advance(1s);
  EXPECT_EQ(HoldFor("first")->status.held, 0);
}

TEST_F(HoldingOnDelete, OneThatHasLetGoOfItsRoomRanksLikeAnyReservation) {
  for (const bool by_quota : {false, true}) {
    const auto let_go = [&](const std::string& uid, bool for_now) {
      if (by_quota) {
        Set(MakeObject<api::ResourceQuota>(
            "team", for_now ? "spec: {hard: {cpu: 1}}" : "spec: {hard: {cpu: 99}}"));
        Advance(1s);
        return;
      }
      api::Reservation scaled = *HoldFor(uid);
      scaled.spec.count = for_now ? 0 : 1;
      Set(scaled);
    };
    const std::string uid = by_quota ? "second" : "first";
    AddDb(uid);
    Remove("db-0");
    let_go(uid, true);
    Set(MakePod("running", "cpu: 4", "metadata: {namespace: other}, spec: {priority: 9}"));
    Set(MakePod("waiting", "cpu: 4", "metadata: {namespace: other}, spec: {priority: 9}"));
    ASSERT_EQ(NodeOf("running"), "a");
    let_go(uid, false);
    Restart();
    Delete("running");
    EXPECT_EQ(NodeOf("waiting"), "a");
    Delete("waiting");
    EXPECT_EQ(HoldFor(uid)->status.held, 1);
    Delete(HoldFor(uid)->meta.name);
  }
}

TEST_F(HoldingOnDelete, AStatefulSetsPodGetsItsRoomBackThoughARivalWaitsAndBerthRestarts) {
  AddDb("first");
  Set(MakePod("rival", "cpu: 4"));
  for (const auto& [dying, next] : {std::pair("first", "second"), {"second", "third"}}) {
    Terminate("db-0");
    ASSERT_NE(HoldFor(dying), nullptr);
    EXPECT_EQ(Used("a"), 4000) << "the hold overlaps the dying pod";
    EXPECT_THAT(ShieldPods(), ElementsAre("marker a cpu=4"));
    Restart();
    Delete("db-0");
    Advance(5s);
    Restart();
    AddDb(next);
    Advance(1s);
    EXPECT_EQ(NodeOf("db-0"), "a");
    EXPECT_EQ(LiveHolds(), 0);
  }
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(HoldingOnDelete, TheRoomIsKeptEvenIfThePodGoesBeforeTheHoldIsStored) {
  AddDb("first");
  Set(MakePod("rival", "cpu: 4"));
  hold_writes = true;
  Remove("db-0");
  AddDb("second");
  hold_writes = false;
  Settle();
  EXPECT_EQ(NodeOf("db-0"), "a");
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(HoldingOnDelete, AHoldThatIsStoredOnlyAfterItsReplacementIsBoundHoldsNothing) {
  AddDb("first");
  Set(MakeNode("b", "cpu: 4"));
  hold_writes = true;
  Remove("db-0");
  AddDb("second");
  hold_writes = false;
  Settle();
  Restart();
  EXPECT_EQ(NodeOf("db-0"), "b");
  EXPECT_EQ(Used("a"), 0);
}

TEST_F(HoldingOnDelete, AHoldThatTheApiServerRefusesFreesTheRoom) {
  AddDb("first");
  Set(MakePod("rival", "cpu: 4"));
  hold_writes = true;
  Remove("db-0");
  engine->Remove(AllHolds(engine->cluster()).at("shop").begin()->second.reservation());
  Settle();
  EXPECT_EQ(NodeOf("rival"), "a");
}

TEST_F(HoldingOnDelete, ItsTimeCountsFromWhenThePodIsGoneAlsoAcrossARestart) {
  AddDb("first");
  Terminate("db-0");
  Advance(1h);
  Delete("db-0");
  Advance(4min);
  Restart();
  EXPECT_EQ(Used("a"), 4000);
  Advance(1min);
  EXPECT_EQ(Used("a"), 0);
}

TEST_F(HoldingOnDelete, TheRoomIsForTheSameOrdinalInTheSameNamespaceOnly) {
  AddDb("first");
  Remove("db-0");
  api::Pod sibling = MakePod("db-1", "cpu: 4");
  sibling.meta.controller = {"StatefulSet", "db", "db"};
  Set(sibling);
  Set(MakePod("db-0", "cpu: 4", "metadata: {namespace: other}"));
  EXPECT_EQ(NodeOf("db-1"), "");
  EXPECT_EQ(NodeOf("db-0"), "");
}

TEST_F(HoldingOnDelete, ScalingDownLeavesNoHoldWhicheverWatchIsFirst) {
  AddDb("first");
  Remove("db-0");
  Scale<api::StatefulSet>("db", 0);
  EXPECT_EQ(Used("a"), 0);

  Deploy(2);
  AddWeb("one");
  AddWeb("two");
  Deploy(1);
  Remove("two");
  EXPECT_EQ(HoldFor("two"), nullptr);
}

TEST_F(HoldingOnDelete, ASurgeRolloutLeavesNoHoldAndARecreateOneForEachReplica) {
  Deploy(1);
  AddWeb("old");
  AddWeb("new");
  Remove("old");
  EXPECT_EQ(LiveHolds(), 0);

  Deploy(2);
  AddWeb("newer");
  Remove("new");
  Remove("newer");
  EXPECT_EQ(LiveHolds(), 2);
}

TEST_F(HoldingOnDelete, AReplacementThatBindsElsewhereEndsOneHold) {
  Deploy(2);
  AddWeb("one");
  AddWeb("two");
  Terminate("one");
  Terminate("two");
  Set(MakeNode("b", "cpu: 2"));
  AddWeb("three");
  EXPECT_EQ(NodeOf("three"), "b");
  EXPECT_EQ(LiveHolds(), 1);
}

TEST_F(HoldingOnDelete, SoDoesOneOfAControllerThatBerthDoesNotKnow) {
  const std::string owned =
      "metadata: {annotations: {berth.dev/hold: 5m}, "
      "ownerReferences: [{kind: CloneSet, name: c, controller: true}]}";
  for (const std::string pod : {"one", "two"}) Set(MakePod(pod, "cpu: 2", owned));
  for (const std::string pod : {"one", "two"}) Terminate(pod);
  Set(MakeNode("b", "cpu: 2"));
  Set(MakePod("three", "cpu: 2", owned));
  EXPECT_EQ(LiveHolds(), 1);
}

TEST_F(HoldingOnDelete, AReplacementEvictsNobodyWhileItsPredecessorIsStillGoing) {
  Deploy(1);
  AddWeb("old", "spec: {priority: 5}");
  Set(MakePod("job", "cpu: 2"));
  Terminate("old");
  AddWeb("new", "spec: {priority: 5}");
  Delete("old");
  EXPECT_EQ(NodeOf("new"), "a");
  EXPECT_TRUE(Victims().empty());
}

TEST_F(HoldingOnDelete, AFinishedPodAVictimAndOneOnACordonedNodeLeaveNone) {
  AddDb("finished");
  pods.at("db-0").finished = true;
  Remove("db-0");
  AddDb("victim");
  pods.at("db-0").preempted = true;
  Remove("db-0");
  AddDb("drained");
  Cordon(true);
  Remove("db-0");
  EXPECT_TRUE(reservations.empty());
}

TEST_F(HoldingOnDelete, WithALocalVolumeItWaitsOutACordonWithItsClockStopped) {
  Set(MakeObject<api::PersistentVolume>(
      "disk",
      "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: "
      "[{key: kubernetes.io/hostname, operator: In, values: [a]}]}]}}}"));
  Set(MakeObject<api::PersistentVolumeClaim>(
      "data",
      "metadata: {annotations: {pv.kubernetes.io/bind-completed: 'yes'}}, spec: {volumeName: "
      "disk}"));
  const std::string mount =
      "spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}";
  AddDb("first", mount);
  Set(MakePod("rival", "cpu: 4", "spec: {priority: 9, preemptionPolicy: Never}"));
  Cordon(true);
  Remove("db-0");
  AddDb("second", mount);
  Advance(3h);
  Restart();
  EXPECT_THAT(ShieldPods(), ElementsAre("marker a cpu=4"));
  Cordon(false);
  EXPECT_EQ(NodeOf("db-0"), "a");
}

TEST_F(HoldingOnDelete, ItIsDegradedIfAStrangerGetsInAllTheSame) {
  AddDb("first");
  Remove("db-0");
  Set(MakePod(
      "intruder", "cpu: 1",
      "spec: {schedulerName: other, nodeName: a}, status: {startTime: '1970-01-01T00:00:00Z'}"));
  EXPECT_EQ(HoldFor("first")->status.conditions.at(1).reason, "RoomTaken");
}

TEST_F(HoldingOnDelete, ItEndsWithItsNode) {
  AddDb("first");
  Remove("db-0");
  Delete("a");
  EXPECT_EQ(HoldFor("first")->status.phase, api::Reservation::Phase::kFailed);
}

TEST_F(HoldingOnDelete, APodThatCannotHaveOneIsToldWhy) {
  AddDb("foreign", "spec: {schedulerName: default-scheduler, nodeName: a}");
  Remove("db-0");
  AddDb("typo", "metadata: {annotations: {berth.dev/hold: '5'}}");
  Remove("db-0");
  EXPECT_THAT(why_not_held, ElementsAre(HasSubstr("its scheduler is default-scheduler"),
                                        HasSubstr(R"("5": must be a duration)")));
}

TEST_F(HoldingOnDelete, GodelsAnnotationsAreAliasesAndThePodsTimeWins) {
  Deploy(2, "godel.bytedance.com/reservation: 'true', godel.bytedance.com/reservation-ttl: '90'");
  AddWeb("one");
  AddWeb("two",
         "metadata: {annotations: {godel.bytedance.com/reservation-ttl: '30', "
         "godel.bytedance.com/reservation-index: blue}}");
  Remove("one");
  Remove("two");
  EXPECT_EQ(HoldFor("one")->spec.ttl, 90s);
  EXPECT_EQ(HoldFor("two")->spec.ttl, 30s);
  Set(MakePod("heir", "cpu: 2",
              "metadata: {annotations: {godel.bytedance.com/reservation-index: blue}}"));
  EXPECT_EQ(ClaimOf("heir"), HoldFor("two")->meta.name);
}

TEST_F(HoldingOnDelete, ABarePodsHoldIsForItsNamesakeAndKeepsNothingOfItButItsSize) {
  const std::string held = "metadata: {annotations: {godel.bytedance.com/reservation: 'true'}}";
  Set(MakePod("solo", "cpu: 3", held + ", spec: {overhead: {cpu: 1}}"));
  Remove("solo");
  EXPECT_EQ(codec::EncodeNew(*HoldFor("solo")),
            ToJson(fmt::format(
                "apiVersion: berth.dev/v1alpha1, kind: Reservation, "
                "metadata: {{labels: {{berth.dev/hold-on-delete: 'true'}}, name: {}}}, "
                "spec: {{owners: [{{pod: solo}}], placement: {{nodeName: a, tolerations: []}}, "
                "replaces: {{boundToNode: false, name: solo, uid: solo}}, resources: {{cpu: '4'}}, "
                "ttl: 60s}}",
                HoldFor("solo")->meta.name)));
  Set(MakePod("solo", "cpu: 4", "metadata: {uid: again}"));
  EXPECT_EQ(NodeOf("solo"), "a");
}

TEST_F(HoldingOnDelete, AStandbyThatTakesOverMakesNoHoldForAPodThatWentLongAgo) {
  AddDb("first");
  api::Pod pod = pods.extract("db-0").mapped();
  pod.meta.deleted = now;
  engine->Apply(std::make_shared<const api::Pod>(pod), now);
  engine->Remove(pod);
  Advance(1h);
  EXPECT_EQ(HoldFor("first"), nullptr);
}

TEST_F(HoldingOnDelete, ItEndsThoughAnEarlierLeaderBoundTheReplacement) {
  AddDb("first");
  Remove("db-0");
  Set(MakeNode("b", "cpu: 4"));
  ASSERT_EQ(LiveHolds(), 1);
  AddDb("second", "spec: {nodeName: b}");
  EXPECT_EQ(LiveHolds(), 0);
}

TEST_F(HoldingOnDelete, ARestartDoesNotShortenIt) {
  AddDb("first");
  Advance(900ms);
  Remove("db-0");
  Restart();
  Advance(5min - 1ms);
  EXPECT_EQ(LiveHolds(), 1);
}

TEST_F(HoldingOnDelete, AReplacementPreemptsOnceTheRoomThatItWaitedForIsGone) {
  Deploy(1);
  AddWeb("old", "spec: {priority: 9}");
  Set(MakePod("peer", "cpu: 2", "spec: {priority: 9}"));
  Set(MakeNode("b", "cpu: 2"));
  Set(MakePod("lesser", "cpu: 2"));
  Terminate("old");
  AddWeb("new", "spec: {priority: 9}");
  ASSERT_TRUE(Victims().empty());
  Delete("a");
  Advance(10s);
  EXPECT_THAT(Victims(), ElementsAre("lesser"));
}

TEST_F(HoldingOnDelete, NoneIsMadeOnAVirtualNodeSoTheReplacementRunsAtOnce) {
  Rig rig;
  rig.Set(MakeNode("peer", "cpu: 9600m",
                   fmt::format("metadata: {{labels: {{{}: 'true'}}}}", api::kTermsLabel)));
  rig.Set(MakePod("web", "cpu: 8",
                  "metadata: {annotations: {berth.dev/hold: 1h}}, spec: {nodeName: peer}"));
  rig.Terminate("web");
  rig.Delete("web");
  EXPECT_EQ(rig.HoldFor("web"), nullptr);
  EXPECT_EQ(rig.Used("peer"), 0);
  EXPECT_THAT(rig.why_not_held, ::testing::ElementsAre(::testing::HasSubstr("is a virtual node")));
}

}  // namespace
}  // namespace berth::scheduler::testing
