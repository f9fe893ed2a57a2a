// Preemption and gangs, through the API server.

#include "e2e/fixture/scheduling_fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Scheduler : public SchedulingTest {
 protected:
  static std::string Member(std::string_view gang, int index) {
    return Pod(fmt::format("{}-{}", gang, index),
               {.requests = "cpu: 1",
                .labels = fmt::format("pod-group.scheduling.sigs.k8s.io/name: {}, "
                                      "pod-group.scheduling.sigs.k8s.io/min-available: '3'",
                                      gang)});
  }
};

TEST_F(Scheduler, AVictimIsToldWhyAndThePreemptorTakesItsRoom) {
  AddNode("a");
  Apply(Pod("low", {.requests = "cpu: 4", .annotations = "workload.netflix.com/name: low"}));
  ASSERT_EVENTUALLY(PhaseOf("pod/low"), "Running");
  Kubectl({"patch", "pod/low", R"(--patch={"metadata":{"finalizers":["example.com/keep"]}})"});

  Apply(Pod("high", {.requests = "cpu: 4", .spec = "priorityClassName: system-cluster-critical"}));
  EXPECT_EVENTUALLY(
      Condition("pod/low", "DisruptionTarget"),
      "True PreemptionByScheduler: berth: preempting to accommodate a higher priority pod");
  EXPECT_EVENTUALLY(
      Get("pod/low", R"({.metadata.annotations.preemption\.netflix\.com/preempted-by})"),
      ns() + "/high");
  EXPECT_EVENTUALLY(
      Get("pod/high", R"({.metadata.annotations.preemption\.netflix\.com/preempted-pods})"),
      ns() + "/low");
  EXPECT_EVENTUALLY(Events("pod/low"), HasSubstr("Preempted: Preempted by pod"));
  Kubectl({"patch", "pod/low", R"(--patch={"metadata":{"finalizers":null}})"});
  EXPECT_EVENTUALLY(NodeOf("high"), "a");
}

TEST_F(Scheduler, OfTwoGangsThatCannotBothFitOneRunsAndTheOtherHoldsNothing) {
  AddNode("a");
  std::string pods;
  for (int i = 0; i < 3; ++i) pods += Member("red", i) + Member("blue", i);
  Apply(pods);
  for (const std::string pod : {"red-0", "red-1", "red-2"}) ASSERT_EVENTUALLY(NodeOf(pod), "a");
  ASSERT_EVENTUALLY(WhyPending("blue-0"),
                    AllOf(StartsWith("False Unschedulable"), HasSubstr("Insufficient cpu")));

  Apply(Pod("filler", {.requests = "cpu: 1"}));
  EXPECT_EVENTUALLY(NodeOf("filler"), "a");
  Kubectl({"delete", "pods", "--selector=pod-group.scheduling.sigs.k8s.io/name=red"});
  for (const std::string pod : {"blue-0", "blue-1", "blue-2"}) EXPECT_EVENTUALLY(NodeOf(pod), "a");
}

}  // namespace
}  // namespace berth::e2e
