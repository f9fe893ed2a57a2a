#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class Scheduling : public ::testing::Test, public Rig {
 protected:
  Scheduling() { Set(MakeNode("a", "cpu: 4")); }
};

TEST_F(Scheduling, APodWaitsWithItsReasonAndGoesAsSoonAsThereIsRoom) {
  Set(MakePod("first", "cpu: 3"));
  Set(MakePod("second", "cpu: 3"));
  EXPECT_THAT(MessageOf("second"), HasSubstr("0/1 nodes are available: 1 Insufficient cpu."));
  Delete("first");
  EXPECT_EQ(NodeOf("second"), "a");
}

TEST_F(Scheduling, OtherSchedulersPodsAreCountedButNotPlaced) {
  Set(MakePod("theirs", "cpu: 1", "spec: {schedulerName: other}"));
  Set(MakePod("placed", "cpu: 3", "spec: {schedulerName: other, nodeName: a}"));
  EXPECT_EQ(NodeOf("theirs") + MessageOf("theirs"), "");
  EXPECT_EQ(Used("a"), 3000);
}

TEST_F(Scheduling, AFinishedPodTakesNoRoom) {
  Set(MakePod("job", "cpu: 3"));
  Set(MakePod("job", "cpu: 3", "spec: {nodeName: a}, status: {phase: Succeeded}"));
  EXPECT_EQ(Used("a"), 0);
}

TEST_F(Scheduling, OnlyChangesThatCanHelpCauseAnotherAttempt) {
  Set(MakePod("small", "cpu: 1"));
  Set(MakePod("huge", "cpu: 9"));
  Set(MakeNode("a", "cpu: 4", "metadata: {resourceVersion: '2', annotations: {beat: x}}"));
  Set(MakeNode("b", "cpu: 8"));
  Delete("small");
  EXPECT_EQ(AttemptsOf("huge"), 1);
  Set(MakeNode("b", "cpu: 9"));
  EXPECT_EQ(NodeOf("huge"), "b");
}

TEST_F(Scheduling, TheHigherPriorityGetsTheRoomThatFrees) {
  Set(MakePod("running", "cpu: 4", "spec: {priority: 9}"));
  Set(MakePod("low", "cpu: 4"));
  Set(MakePod("high", "cpu: 4", "spec: {priority: 5}"));
  Delete("running");
  EXPECT_EQ(NodeOf("high"), "a");
  EXPECT_EQ(NodeOf("low"), "");
}

TEST_F(Scheduling, AGatedPodIsLeftAloneUntilItsGateGoes) {
  Set(MakePod("web", "cpu: 1", "spec: {schedulingGates: [{name: wait}]}"));
  EXPECT_EQ(NodeOf("web") + MessageOf("web"), "");
  Set(MakePod("web", "cpu: 1"));
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Scheduling, AnAssumptionLastsUntilTheBindingIsAnswered) {
  hold_binds = true;
  Set(MakePod("slow", "cpu: 3"));
  Advance(1h);
  Set(MakePod("next", "cpu: 3"));
  ASSERT_EQ(binds.size(), 1);

  FailBind();
  hold_binds = false;
  Settle();
  EXPECT_EQ(NodeOf("next"), "a");
  EXPECT_EQ(pods.at("slow").not_scheduled->reason, "SchedulerError");
}

TEST_F(Scheduling, AFailedBindingIsRetriedAfterItsBackOff) {
  hold_binds = true;
  Set(MakePod("web", "cpu: 1"));
  FailBind();
  hold_binds = false;
  Advance(999ms);
  EXPECT_EQ(NodeOf("web"), "");
  Advance(1ms);
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Scheduling, APodReplacedUnderItsNameIsAnotherPod) {
  hold_binds = true;
  Set(MakePod("web", "cpu: 3"));
  Delete("web");
  Set(MakePod("web", "cpu: 2", "metadata: {uid: second}"));
  EXPECT_EQ(Used("a"), 3000) << "the first Binding may yet land";
  FailBind();
  hold_binds = false;
  Settle();
  EXPECT_EQ(Used("a"), 2000);
}

TEST_F(Scheduling, ANodeThatComesBackIsJudgedAsItIsNow) {
  Delete("a");
  Set(MakePod("web", "cpu: 3"));
  EXPECT_EQ(MessageOf("web"), "no nodes available to schedule pods");
  Set(MakeNode("a", "cpu: 2"));
  EXPECT_THAT(MessageOf("web"), HasSubstr("Insufficient cpu"));
}

TEST_F(Scheduling, ANewProfilePicksUpThePodsThatWaitedForIt) {
  Set(MakePod("web", "cpu: 1", "spec: {schedulerName: mine}"));
  SetProfile("mine", "");
  EXPECT_EQ(NodeOf("web"), "a");
}

TEST_F(Scheduling, AConstraintThatBerthCannotEvaluateIsNeverIgnored) {
  SetProfile("bare", "plugins: {multiPoint: {disabled: [{name: DynamicResources}]}}");
  Set(MakePod("gpu", "cpu: 1", "spec: {schedulerName: bare, resourceClaims: [{name: gpu}]}"));
  EXPECT_EQ(NodeOf("gpu"), "");
  EXPECT_THAT(MessageOf("gpu"), HasSubstr("cannot evaluate spec.resourceClaims"));
  for (const char* field : {"schedulingGroup", "workloadRef"}) {
    Set(MakePod(field, "cpu: 1", fmt::format("spec: {{{}: {{name: train}}}}", field)));
    EXPECT_THAT(MessageOf(field), HasSubstr(fmt::format("cannot evaluate spec.{}", field)));
  }
  Set(MakePod("odd", "cpu: 1", "spec: {tolerations: [{key: a, operator: SemverGt}]}"));
  EXPECT_THAT(MessageOf("odd"), HasSubstr("an unknown operator in spec.tolerations"));
  EXPECT_EQ(Used("a"), 0);
}

TEST_F(Scheduling, AChangeToANodesAnnotationsAloneReachesTheLedger) {
  Set(MakeNode("late", "cpu: 1"));
  Set(MakeNode("late", "cpu: 1", "metadata: {annotations: {example.com/terms: new}}"));
  const NodeTable& table = engine->cluster().nodes();
  EXPECT_EQ(api::Get(table.At(table.Find("late").value())->meta.annotations, "example.com/terms"),
            "new");
}

// Lets pods through once the node has two of them and a label.
class WaitsForCompany : public Plugin {
 public:
  Status Permit(const Cluster& cluster, const Assignment& assignment) const override {
    const NodeIndex node = cluster.nodes().Find(assignment.node).value();
    const bool is_ready = cluster.ledger.PodsOn(node).size() >= 2 &&
                          cluster.nodes().At(node)->meta.labels.contains("open");
    return is_ready ? Status::Pass() : Status::Wait(std::chrono::hours(1), "alone");
  }
};

TEST(PermitThatWaits, IsAskedAgainWhenAPodOrANodeChanges) {
  for (const bool label_comes_last : {false, true}) {
    Rig rig;
    const api::Node open = MakeNode("a", "cpu: 4", "metadata: {labels: {open: 'true'}}");
    rig.Set(label_comes_last ? MakeNode("a", "cpu: 4") : open);
    const auto profile = std::make_shared<Profile>(*rig.engine->profiles().at("berth"));
    profile->At(Point::kPermit) = {{"WaitsForCompany", std::make_shared<WaitsForCompany>()}};
    rig.engine->Apply(ProfilePtr(profile), rig.now);
    rig.Set(MakePod("first", "cpu: 1"));
    rig.Set(MakePod("second", "cpu: 1"));
    if (label_comes_last) rig.Set(open);
    EXPECT_EQ(rig.NodeOf("first") + rig.NodeOf("second"), "aa");
  }
}

}  // namespace
}  // namespace berth::scheduler::testing
