// Holding room, claiming it, and giving it up.

#include <set>

#include "base/text.h"
#include "e2e/fixture/scheduling_fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

const std::string kForWeb = "owners: [{selector: {matchLabels: {app: web}}}], ";

class Reservations : public SchedulingTest {};

TEST_F(Reservations, AStrangerIsKeptOutAndTheOwnerGetsIn) {
  AddNode("a");
  Apply(Reservation("launch", kForWeb + "resources: {cpu: 3}"));
  ASSERT_EVENTUALLY(PhaseOf("rsv/launch"), "Held");

  Apply(Pod("stranger", {.requests = "cpu: 2"}));
  ASSERT_EVENTUALLY(WhyPending("stranger"), AllOf(StartsWith("False Unschedulable"),
                                                  HasSubstr("cpu reserved for other pods")));
  Apply(Pod("web", {.requests = "cpu: 3", .labels = "app: web"}));
  ASSERT_EVENTUALLY(PhaseOf("pod/web"), "Running");
  EXPECT_THAT(Get("pod/web", R"({.metadata.annotations.berth\.dev/claimed})"),
              StartsWith("launch/"));
  EXPECT_EVENTUALLY(Get("rsv/launch", "{.status.phase} {.status.slots[0].pod.name}"),
                    "Claimed web");
  EXPECT_EQ(NodeOf("stranger"), "");

  EXPECT_EVENTUALLY(Events("rsv/launch"),
                    AllOf(HasSubstr("Held: Holding cpu=3 per slot on a"), HasSubstr("Claimed")));
  EXPECT_EVENTUALLY(Events("pod/web"), HasSubstr("Scheduled: Successfully assigned"));
  EXPECT_EVENTUALLY(Events("pod/stranger"), HasSubstr("FailedScheduling"));
}

TEST_F(Reservations, OneExpiresAndFreesItsRoom) {
  AddNode("a");
  Apply(Reservation("brief", kForWeb + "resources: {cpu: 4}"));
  ASSERT_EVENTUALLY(PhaseOf("rsv/brief"), "Held");
  Apply(Pod("stranger", {.requests = "cpu: 1"}));
  ASSERT_EVENTUALLY(WhyPending("stranger"), HasSubstr("reserved"));

  Apply(Reservation("brief", kForWeb + "resources: {cpu: 4}, ttl: 3s"));
  ASSERT_EVENTUALLY(NodeOf("stranger"), "a");
  EXPECT_EVENTUALLY(Get("rsv/brief", "{.status.phase} {.status.held}"), "Expired 0");
}

TEST_F(Reservations, ADeploymentsPodsShareAPoolAndGiveItBack) {
  AddNode("a");
  Apply(Reservation("pool",
                    "resources: {cpu: 4}, reuse: Pool, "
                    "owners: [{controller: {kind: Deployment, name: web}}]"));
  ASSERT_EVENTUALLY(PhaseOf("rsv/pool"), "Held");
  Apply(R"(
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      schedulerName: berth
      containers: [{name: app, image: app, resources: {requests: {cpu: 1}}}])");
  const auto usage = [&] {
    return Get("rsv/pool", "{.status.slots[0].pods} {.status.slots[0].claimed.cpu}");
  };
  ASSERT_EVENTUALLY(usage(), "3 3");
  Kubectl({"scale", "deployment/web", "--replicas=1"});
  EXPECT_EVENTUALLY(usage(), "1 1");
  EXPECT_EQ(PhaseOf("rsv/pool"), "Held");
}

TEST_F(Reservations, SlotsFollowScalingAndCordons) {
  AddNode("a");
  Apply(Reservation("launch", kForWeb + "resources: {cpu: 1.5}"));
  Kubectl({"scale", "rsv/launch", "--replicas=3"});
  ASSERT_EVENTUALLY(Condition("rsv/launch", "Ready"),
                    StartsWith("False Unschedulable: 1 of 3 slots fit nowhere"));

  AddNode("b", {.cpu = "8"});
  Kubectl({"cordon", "a"});
  EXPECT_EVENTUALLY(Get("rsv/launch", "{.status.phase} {.status.slots[*].node}"), "Held b b b");
}

TEST_F(Reservations, ABurstOfOwnersTakesEachSlotOnce) {
  constexpr int kSlots = 40;
  AddNode("a", {.cpu = "100"});
  Apply(Reservation("launch", kForWeb + fmt::format("resources: {{cpu: 1}}, count: {}", kSlots)));
  std::string pods;
  for (int i = 0; i < kSlots + 5; ++i) {
    pods += Pod(
        fmt::format("web-{}", i),
        {.requests = "cpu: 1", .labels = "app: web", .annotations = "berth.dev/claim: Require"});
  }
  Apply(pods);
  ASSERT_EVENTUALLY(PhaseOf("rsv/launch"), "Claimed");

  const std::string claims =
      Kubectl({"get", "pods", "--field-selector=spec.nodeName=a",
               R"(--output=jsonpath={.items[*].metadata.annotations.berth\.dev/claimed})"});
  const std::vector<std::string_view> each = Split(claims, ' ');
  EXPECT_EQ(each.size(), kSlots);
  EXPECT_EQ(std::set(each.begin(), each.end()).size(), kSlots);
}

class ReservationsAcrossRestarts : public SchedulingTest {
 protected:
  ReservationsAcrossRestarts() : SchedulingTest({.simulated_nodes = true, .processes = true}) {}
};

TEST_F(ReservationsAcrossRestarts, AHoldStaysAndASpentSlotStaysSpent) {
  AddNode("a");
  Apply(Reservation("launch", kForWeb + "resources: {cpu: 2}, count: 2"));
  ASSERT_EVENTUALLY(PhaseOf("rsv/launch"), "Held");
  Apply(Pod("web", {.requests = "cpu: 2", .labels = "app: web"}));
  ASSERT_EVENTUALLY(NodeOf("web"), "a");

  StopBerth();
  Kubectl({"delete", "pod/web"});
  Apply(Pod("large", {.requests = "cpu: 3"}) + Pod("small", {.requests = "cpu: 2"}));
  RestartBerth();
  EXPECT_EVENTUALLY(NodeOf("small"), "a");
  EXPECT_EVENTUALLY(WhyPending("large"), HasSubstr("Insufficient cpu"));
  EXPECT_EVENTUALLY(Get("rsv/launch", "{.status.held} {.status.claimed}"), "1 1");
}

}  // namespace
}  // namespace berth::e2e
