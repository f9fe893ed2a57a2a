// What the comparison with kube-scheduler doesn't show of spread, affinity and Titus:
// which changes wake a pod, and what happens while others are in flight.

#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class OverTime : public ::testing::Test, public Rig {
 protected:
  OverTime() { Set(MakeNode("a", "cpu: 4")); }

  static std::string Relating(std::string_view side) {
    return fmt::format(
        "spec: {{affinity: {{{}: {{requiredDuringSchedulingIgnoredDuringExecution: [{{"
        "topologyKey: kubernetes.io/hostname, labelSelector: {{matchLabels: {{app: "
        "web}}}}}}]}}}}}}",
        side);
  }
};

TEST_F(OverTime, APodWaitsForItsPartnerAndNoOther) {
  Set(MakePod("cache", "", Relating("podAffinity")));
  Set(MakePod("unrelated", ""));
  EXPECT_EQ(AttemptsOf("cache"), 1);
  Set(MakeOwner("web", ""));
  EXPECT_EQ(NodeOf("cache"), "a");
}

TEST_F(OverTime, APodGoesOnceItsFoeLeavesOrIsRelabelled) {
  Set(MakeOwner("web", ""));
  Set(MakePod("loner", "", Relating("podAntiAffinity")));
  Set(MakePod("web", "", "spec: {nodeName: a}"));
  EXPECT_EQ(NodeOf("loner"), "a");

  Set(MakeOwner("again", ""));
  EXPECT_THAT(MessageOf("again"), HasSubstr("existing pods anti-affinity"));
  Delete("loner");
  EXPECT_EQ(NodeOf("again"), "a");
}

TEST_F(OverTime, ASpreadPodGoesOnceTheEmptyDomainIsGone) {
  Set(MakeNode("tiny", "cpu: 0"));
  const std::string spread =
      "spec: {topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, "
      "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]}";
  hold_binds = true;
  Set(MakeOwner("first", "cpu: 1", spread));
  Set(MakeOwner("second", "cpu: 1", spread));
  EXPECT_THAT(MessageOf("second"), HasSubstr("spread constraints")) << "an assumed pod counts";
  hold_binds = false;
  Delete("tiny");
  EXPECT_EQ(NodeOf("second"), "a");
}

TEST_F(OverTime, APodWhoseBindingLandedThoughItsReplyWasLostIsNotTriedAgain) {
  hold_binds = true;
  Set(MakePod("web", "cpu: 1"));
  const std::string node = binds.at(0).node;
  Set(MakePod("web", "cpu: 1", "spec: {nodeName: " + node + "}"));
  FailBind();
  Advance(std::chrono::minutes(10));
  EXPECT_TRUE(binds.empty());
  EXPECT_EQ(engine->queue().Find("web"), nullptr);
  EXPECT_EQ(Used(node), 1000);
}

TEST_F(OverTime, TitusLatencyOrdersTheQueueButStarvesNobody) {
  const auto asking = [](std::string_view name, std::string_view latency) {
    return MakePod(
        name, "cpu: 4",
        fmt::format("metadata: {{annotations: {{scheduler.titus.netflix.com/sched-latency-req: "
                    "{}}}}}, spec: {{schedulerName: later}}",
                    latency));
  };
  Set(asking("delay", "delay"));
  Set(asking("fast", "fast"));
  SetProfile("later", "");
  EXPECT_EQ(NodeOf("fast"), "a");

  Advance(61s);
  Set(asking("fast-but-late", "fast"));
  Advance(10s);
  Delete("fast");
  EXPECT_EQ(NodeOf("delay"), "a");
}

TEST_F(OverTime, TitusSpreadingPicksTheScoringStrategy) {
  Set(MakeNode("b", "cpu: 4"));
  Set(MakePod("old", "cpu: 2", "spec: {nodeName: b}"));
  Set(MakePod("packed", "cpu: 1",
              "metadata: {annotations: {scheduler.titus.netflix.com/spreading-req: pack}}"));
  Set(MakePod("plain", "cpu: 1"));
  EXPECT_EQ(NodeOf("packed") + NodeOf("plain"), "ba");
}

}  // namespace
}  // namespace berth::scheduler::testing
