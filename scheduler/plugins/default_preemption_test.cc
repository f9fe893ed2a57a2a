#include <random>

#include <gmock/gmock.h>

#include "scheduler/plugins/victims.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

class Preemption : public ::testing::Test, public Rig {
 protected:
  Preemption() { Set(MakeNode("a", "cpu: 4")); }

  static api::Pod Ranked(std::string_view name, int cpu, int priority,
                         std::string_view metadata = "", std::string_view spec = "") {
    return MakePod(
        name, fmt::format("cpu: {}", cpu),
        fmt::format("metadata: {{{}}}, spec: {{priority: {}, {}}}", metadata, priority, spec));
  }
  void Running(api::Pod pod, const std::string& node = "a", Duration age = 1h) {
    pod.node_name = node;
    pod.started = now - age;
    Set(pod);
  }
};

TEST_F(Preemption, TheLeastImportantGoAndThePreemptorTakesTheirRoom) {
  Running(Ranked("low", 2, 1));
  Running(Ranked("middle", 2, 2));
  Set(Ranked("high", 2, 9));
  EXPECT_THAT(Victims(), ElementsAre("low"));
  EXPECT_EQ(pods.at("high").nominated_node, "a");
  Delete("low");
  EXPECT_EQ(NodeOf("high"), "a");
}

TEST_F(Preemption, RoomThatIsPromisedWakesOthersOnlyOnceItIsNot) {
  Running(Ranked("first", 2, 1));
  Running(Ranked("second", 2, 1));
  Set(Ranked("high", 4, 9));
  Set(Ranked("patient", 2, 1));
  Delete("first");
  EXPECT_EQ(AttemptsOf("patient"), 1);
  Delete("high");
  EXPECT_EQ(NodeOf("patient"), "a");
}

TEST_F(Preemption, RoomThatEvenEvictionCannotMakeEnoughWakesNobody) {
  Running(Ranked("equal", 2, 9));
  Running(Ranked("low", 1, 1));
  Running(Ranked("brief", 1, 9));
  Set(Ranked("high", 3, 9));
  EXPECT_THAT(MessageOf("high"),
              HasSubstr("preemption: 0/1 nodes are available: 1 Insufficient cpu."));
  Delete("brief");
  EXPECT_EQ(AttemptsOf("high"), 1);
  Running(Ranked("later", 1, 1));
  Delete("equal");
  EXPECT_EQ(Victims().size(), 1);
}

TEST_F(Preemption, AResourceThatTheProfileIgnoresRulesOutNoNode) {
  SetProfile("berth",
             "pluginConfig: [{name: NodeResourcesFit, args: {ignoredResources: [a.io/b]}}]");
  Running(Ranked("low", 4, 1));
  Set(MakePod("high", "cpu: 4, a.io/b: 1", "spec: {priority: 9}"));
  EXPECT_THAT(Victims(), ElementsAre("low"));
}

TEST_F(Preemption, NodesWhereNoEvictionWouldHelpDoNotEndTheSearch) {
  SetProfile("berth",
             "pluginConfig: [{name: DefaultPreemption, args: {minCandidateNodesAbsolute: 3}}]");
  const auto add_node = [&](const std::string& name, int priority, std::string_view labels) {
    Set(MakeNode(name, "cpu: 4", fmt::format("metadata: {{labels: {{host: {}}}}}", name)));
    Running(Ranked("lesser-on-" + name, 3, priority), name);
    Running(Ranked("higher-on-" + name, 1, 9, labels), name);
  };
  Running(Ranked("important", 4, 5));
  for (int i = 0; i < 20; ++i) add_node(fmt::format("shunned-{}", i), 5, "labels: {app: db}");
  add_node("z", 1, "");

  hold_evictions = true;
  for (int i = 0; i < 20; ++i) {
    const std::string name = fmt::format("high-{}", i);  // Each starts somewhere else.
    Set(Ranked(name, 3, 9, "",
               R"(affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
        [{topologyKey: host, labelSelector: {matchLabels: {app: db}}}]}})"));
    EXPECT_EQ(pods.at(name).nominated_node, "z");
    Delete(name);
  }
}

TEST_F(Preemption, PassingOverNodesThatCannotDoBetterChangesNoChoice) {
  std::minstd_rand dice(1);
  const auto below = [&](int end) { return static_cast<int>(dice() % end); };
  Set(MakeObject<api::PodDisruptionBudget>("db", "spec: {selector: {matchLabels: {app: db}}}"));
  for (int node = 0; node < 30; ++node) {
    Set(MakeNode(std::to_string(node), "cpu: 8"));
    for (int free = 8, cpu = 0; free > 0; free -= cpu) {
      cpu = 1 + below(std::min(free, 3));
      Running(Ranked(fmt::format("{}-{}", node, free), cpu, below(4) - 1,
                     below(5) == 0 ? "labels: {app: db}" : ""),
              std::to_string(node), 1h * below(5));
    }
  }
  Cluster& cluster = engine->cluster();
  for (int round = 0; round < 200; ++round) {
    const api::Pod pod = Ranked("high", 1 + below(8), below(4));
    const Amounts amounts = cluster.ledger.Measure(*pod.spec);
    Cycle cycle(cluster, *engine->profiles().at("berth"), pod, amounts, {.started = now});
    ASSERT_FALSE(cycle.PreFilter());
    VictimSearch all(cycle, VictimSearch::Keep::kAll);
    VictimSearch gentlest(cycle, VictimSearch::Keep::kGentlest);
    for (int i = 0; i < 15; ++i) {
      const NodeIndex node = *cluster.nodes().Find(std::to_string(below(30)));
      ASSERT_EQ(all.Try(node), gentlest.Try(node));
    }
    if (all.candidates.empty()) continue;
    const auto& best = *std::ranges::min_element(
        all.candidates, [&](const auto& a, const auto& b) { return IsGentler(cycle, a, b); });
    ASSERT_EQ(best.pods, gentlest.candidates.back().pods) << round;
  }
}

TEST_F(Preemption, ABudgetIsSparedWhereThatIsPossibleAndOnlyThere) {
  Set(MakeObject<api::PodDisruptionBudget>("db", "spec: {selector: {matchLabels: {app: db}}}"));
  Running(Ranked("db", 2, 1, "labels: {app: db}"));
  Running(Ranked("web", 2, 2));
  Set(Ranked("high", 2, 9));
  EXPECT_THAT(Victims(), ElementsAre("web"));
  Set(Ranked("next", 2, 9));
  EXPECT_THAT(Victims(), Contains("db"));
}

TEST_F(Preemption, ASmallerPodCannotTakeTheRoomBeingClearedEvenAfterARestart) {
  Running(Ranked("one", 2, 0));
  Running(Ranked("two", 2, 0));
  Set(Ranked("high", 4, 9));
  Set(Ranked("small", 1, 0));
  Set(MakeReservation("launch", "cpu: 1"));
  Delete("one");
  Restart();
  EXPECT_EQ(NodeOf("small"), "");
  EXPECT_EQ(StatusOf("launch").held, 0);
  Delete("two");
  EXPECT_EQ(NodeOf("high"), "a");
  EXPECT_EQ(preemptions.size(), 1);
}

TEST_F(Preemption, ADeletedPreemptorLeavesNoPhantom) {
  Running(Ranked("low", 3, 0));
  Set(Ranked("high", 4, 9));
  Set(Ranked("small", 1, 0));
  Delete("high");
  EXPECT_EQ(NodeOf("small"), "a");
}

TEST_F(Preemption, ARetryBeforeTheWatchShowsTheVictimGoingEvictsNobodyElse) {
  hold_evictions = true;
  Running(Ranked("low", 4, 0));
  Set(Ranked("high", 4, 9));
  Set(MakeNode("b", "cpu: 1"));
  Running(Ranked("lower", 4, -1), "b");
  Set(MakeNode("b", "cpu: 4"));
  Set(Ranked("high", 4, 9, "labels: {try: again}"));
  EXPECT_THAT(Victims(), ElementsAre("low"));
  Delete("low");
  EXPECT_EQ(NodeOf("high"), "a");
}

TEST_F(Preemption, AVictimThatNeverGoesIsGivenUpOn) {
  Set(MakeNode("b", "cpu: 4"));
  Running(Ranked("stuck", 4, 0));
  Running(Ranked("other", 4, 1), "b");
  Set(Ranked("high", 4, 9));
  Advance(5min);
  EXPECT_THAT(Victims(), ElementsAre("stuck", "other"));
  EXPECT_EQ(pods.at("high").nominated_node, "b");
}

TEST_F(Preemption, AVictimThatIsNotBoundYetOnlyGoesBackAndThePreemptorWakes) {
  hold_writes = true;
  Set(MakeReservation("launch", "cpu: 1"));
  Set(MakeOwner("waiting", "cpu: 4"));
  Set(Ranked("high", 3, 9));
  EXPECT_THAT(Victims(), IsEmpty());
  EXPECT_EQ(NodeOf("high"), "a");
}

TEST_F(Preemption, AFailedEvictionIsTriedAgain) {
  hold_evictions = true;
  Running(Ranked("low", 4, 0));
  Set(Ranked("high", 4, 9));
  engine->Abandon("high", "forbidden", now);
  Advance(1s);
  EXPECT_THAT(Victims(), ElementsAre("low", "low"));
}

TEST_F(Preemption, NobodyIsEvictedWhoseRoomWouldOnlyGoBackToASlot) {
  Set(MakeObject<api::PriorityClass>("equal", "value: 9"));
  Set(MakeReservation("pool", "cpu: 4", "reuse: Pool, priorityClassName: equal"));
  Set(MakeOwner("web", "cpu: 2"));
  Set(Ranked("high", 2, 9));
  EXPECT_THAT(Victims(), IsEmpty());
}

TEST_F(Preemption, APoolYieldsThePodsThatAHigherOneCouldEvictAnywayButNotItsIdleRoom) {
  Set(MakeReservation("pool", "cpu: 4", "reuse: Pool"));
  Set(MakeOwner("web", "cpu: 2"));
  Set(Ranked("large", 3, 9));
  EXPECT_THAT(Victims(), IsEmpty());
  Delete("large");
  Set(Ranked("high", 2, 9));
  ASSERT_THAT(Victims(), ElementsAre("web"));
  Delete("web");
  EXPECT_EQ(NodeOf("high"), "a");
  EXPECT_EQ(StatusOf("pool").held, 0);
}

TEST_F(Preemption, APodThatWaitsLearnsWhenAPoolComesWithinItsReach) {
  Set(MakeObject<api::PriorityClass>("equal", "value: 9"));
  Set(MakeReservation("pool", "cpu: 4", "reuse: Pool, priorityClassName: equal"));
  Set(Ranked("high", 2, 9));
  Set(MakeOwner("web", "cpu: 2"));
  EXPECT_THAT(Victims(), IsEmpty());
  Set(MakeReservation("pool", "cpu: 4", "reuse: Pool"));
  EXPECT_THAT(Victims(), ElementsAre("web"));
}

TEST_F(Preemption, APoolYieldsAlsoIfItsPodWasNotBoundYet) {
  Set(MakeReservation("pool", "cpu: 4", "reuse: Pool"));
  hold_writes = true;
  Set(MakeReservation("pool", "cpu: 3", "reuse: Pool"));
  Set(MakeOwner("web", "cpu: 2"));
  ASSERT_EQ(NodeOf("web"), "");
  Set(Ranked("high", 3, 9));
  hold_writes = false;
  Advance(10s);
  EXPECT_EQ(NodeOf("high"), "a");
}

TEST_F(Preemption, AReservationEvictsNobodyFromALesserPool) {
  Set(MakeObject<api::PriorityClass>("high", "value: 9"));
  Set(MakeReservation("pool", "cpu: 4", "reuse: Pool"));
  Set(MakeOwner("web", "cpu: 4"));
  Set(MakeReservation("urgent", "cpu: 4",
                      "priorityClassName: high, preemptionPolicy: PreemptLowerPriority"));
  EXPECT_THAT(Victims(), IsEmpty());
}

TEST_F(Preemption, AnOwnerEvictsOnlyToTopUpItsSlot) {
  Set(MakeReservation("launch", "cpu: 2"));
  Running(Ranked("one", 1, 0));
  Running(Ranked("two", 1, 1));
  Set(Ranked("web", 3, 9, "labels: {app: web}"));
  ASSERT_THAT(Victims(), ElementsAre("one"));
  Delete("one");
  EXPECT_EQ(ClaimOf("web"), "launch");
}

TEST_F(Preemption, DryRunsLeaveTheLedgerAsItWasAndKeepPreFiltersSkips) {
  Running(Ranked("low", 1, 0, "annotations: {kubernetes.io/egress-bandwidth: 900M}"));
  Set(Ranked("no-claim", 4, 9, "", "volumes: [{persistentVolumeClaim: {claimName: nope}}]"));
  EXPECT_THAT(MessageOf("no-claim"), HasSubstr("1 Preemption is not helpful"));
  Set(Ranked("too-wide", 1, 9, "annotations: {kubernetes.io/egress-bandwidth: 9G}"));
  EXPECT_THAT(MessageOf("too-wide"), HasSubstr("1 Preemption is not helpful"));
  Set(Ranked("wide", 1, 9, "annotations: {kubernetes.io/egress-bandwidth: 800M}"));
  EXPECT_THAT(Victims(), ElementsAre("low"));
  EXPECT_EQ(Used("a", resource::kEgressRequest), 900'000'000);
}

TEST_F(Preemption, PolicyNeverIsKept) {
  Running(Ranked("low", 4, 0));
  Set(Ranked("polite", 4, 9, "", "preemptionPolicy: Never"));
  EXPECT_THAT(MessageOf("polite"), HasSubstr("not eligible due to preemptionPolicy=Never"));
}

TEST_F(Preemption, AmongEqualsTheOneThatIsNearlyDoneIsSparedAndTitusIsTold) {
  const std::string predicted =
      "annotations: {predictions.scheduler.titus.netflix.com/runtime: 1h}";
  Running(Ranked("overdue", 2, 0, predicted), "a", 3h);
  Running(Ranked("finishing", 2, 0, predicted), "a", 58min);
  Set(Ranked("high", 2, 9));
  ASSERT_THAT(Victims(), ElementsAre("overdue"));
  EXPECT_EQ(api::Get(preemptions[0].victims[0].annotations, "preemption.netflix.com/preempted-by"),
            "shop/high");
  EXPECT_THAT(preemptions[0].annotations,
              ElementsAre(Pair("preemption.netflix.com/preempted-pods", "shop/overdue")));
}

TEST_F(Preemption, TitusIsToldOnlyTheUidOfAPodInAnotherNamespace) {
  Running(Ranked("low", 4, 0, "annotations: {workload.netflix.com/name: low}"));
  api::Pod high = Ranked("high", 4, 9);
  high.meta.ns = "bank";
  Set(high);
  ASSERT_THAT(Victims(), ElementsAre("low"));
  EXPECT_EQ(api::Get(preemptions[0].victims[0].annotations, "preemption.netflix.com/preempted-by"),
            high.meta.uid);
  EXPECT_THAT(preemptions[0].annotations,
              ElementsAre(Pair("preemption.netflix.com/preempted-pods", pods.at("low").meta.uid)));
}

TEST_F(Preemption, AnOwnerThatFindsItsPoolFullEvictsTheLeastOfThoseInIt) {
  for (const std::string claim : {"Prefer", "Require"}) {
    Rig rig;
    rig.Set(MakeNode("a", claim == "Require" ? "cpu: 8" : "cpu: 4"));
    rig.Set(MakeReservation("pool", "cpu: 2", "count: 2, reuse: Pool"));
    rig.Set(MakeOwner("least", "cpu: 2", "spec: {priority: 1}"));
    rig.Set(MakeOwner("low", "cpu: 2", "spec: {priority: 2}"));
    rig.Set(MakeOwner(
        "urgent", "cpu: 2",
        "metadata: {annotations: {berth.dev/claim: " + claim + "}}, spec: {priority: 9}"));
    ASSERT_EQ(rig.Victims(), std::vector<std::string>{"least"}) << claim;
    rig.Set(MakeOwner("least-again", "cpu: 2", "spec: {priority: 1}"));
    rig.Delete("least");
    rig.Advance(std::chrono::seconds(10));
    EXPECT_EQ(rig.ClaimOf("urgent"), "pool") << claim;
    EXPECT_EQ(rig.Victims().size(), 1);
  }
}

}  // namespace
}  // namespace berth::scheduler::testing
