// Priority means the same for holds as for pods, whichever scheduler those have.

#include "e2e/fixture/rival_fixture.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Priority : public RivalTest {
 protected:
  // Returns its name.
  std::string AddClass(int value) const {
    const std::string name = fmt::format("{}-at{}", ns(), value);
    Apply(
        fmt::format("{{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {{name: "
                    "{}}}, value: {}}}",
                    name, value));
    return name;
  }

  static std::string Workload(std::string_view kind, std::string_view name, std::string_view cpu,
                              std::string_view spec) {
    return fmt::format(R"(
apiVersion: apps/v1
kind: {0}
metadata: {{name: {1}}}
spec:
  selector: {{matchLabels: {{app: {1}}}}}
  template:
    metadata: {{labels: {{app: {1}}}}}
    spec: {{containers: [{{name: app, image: app, resources: {{requests: {{cpu: {2}}}}}}}], {3}}})",
                       kind, name, cpu, spec);
  }

  void FillAPoolWithADeployment(const std::string& spec) const {
    AddNode("a");
    Apply(Reservation("pool",
                      "resources: {cpu: 3}, reuse: Pool, owners: [{controller: {kind: "
                      "Deployment, name: web}}], " +
                          spec));
    ASSERT_EVENTUALLY(Ready("pool"), StartsWith("True"));
    Apply(Workload("Deployment", "web", "3", "schedulerName: berth"));
    ASSERT_EVENTUALLY(NodesOf("app=web"), "a");
    Apply(Pod("urgent", {.requests = "cpu: 3",
                         .spec = "priorityClassName: " + AddClass(1000),
                         .scheduler = "default-scheduler"}));
  }

  std::string Evictions() const {
    return Kubectl({"get", "events", "--field-selector=reason=Preempted", "--output=name"});
  }
};

TEST_F(Priority, AStockPodThatOutranksAPoolRunsAfterOneEviction) {
  FillAPoolWithADeployment("");
  EXPECT_EVENTUALLY(NodeOf("urgent"), "a");
  EXPECT_EVENTUALLY(Ready("pool"), StartsWith("False"));
  EXPECT_EVENTUALLY(Condition("rsv/pool", "Degraded"),
                    HasSubstr("gave way to a pod of priority 1000"));
  EXPECT_EVENTUALLY(std::ranges::count(Evictions(), '\n'), 1);
  EXPECT_EVENTUALLY(NodesOf("app=web"), "");
}

TEST_F(Priority, APoolThatOutranksAStockPodKeepsItsLesserOwner) {
  FillAPoolWithADeployment("priorityClassName: " + AddClass(2000));
  const auto reports = [&] {
    const std::string events = Events("pod/urgent");
    return std::ranges::count(events, '\n');
  };
  ASSERT_EVENTUALLY(reports(), testing::Ge(2)) << "the stock scheduler tries, and tries again";
  EXPECT_EQ(Evictions(), "");
  EXPECT_EQ(NodesOf("app=web"), "a");
  EXPECT_EQ(NodeOf("urgent"), "");
}

TEST_F(Priority, ARestartedPodComesBackAheadOfALesserReservation) {
  AddNode("a");
  const std::string high = AddClass(1000);
  const std::string low = AddClass(-5);
  for (const std::string scheduler : {"berth", "default-scheduler"}) {
    SCOPED_TRACE(scheduler);
    Apply(Workload("StatefulSet", "db", "4",
                   fmt::format("schedulerName: {}, priorityClassName: {}", scheduler, high)));
    ASSERT_EVENTUALLY(PhaseOf("pod/db-0"), "Running");
    Apply(
        Reservation("later", "resources: {cpu: 4}, owners: [{pod: x}], priorityClassName: " + low));
    ASSERT_EVENTUALLY(Ready("later"), StartsWith("False Unschedulable"));

    Kubectl({"rollout", "restart", "statefulset/db"});
    Kubectl({"rollout", "status", "statefulset/db", "--timeout=90s"});
    EXPECT_THAT(Ready("later"), StartsWith("False"));
    Kubectl({"delete", "statefulset/db"});
    EXPECT_EVENTUALLY(Ready("later"), StartsWith("True"));
    Kubectl({"delete", "rsv/later"});
  }
}

TEST_F(Priority, AnOwnerThatFindsItsPoolFullPreemptsInIt) {
  AddNode("a");
  Apply(Reservation(
            "pool",
            "resources: {cpu: 4}, reuse: Pool, owners: [{selector: {matchLabels: {app: web}}}]") +
        Pod("low-1", {.requests = "cpu: 2", .labels = "app: web"}) +
        Pod("low-2", {.requests = "cpu: 2", .labels = "app: web"}));
  ASSERT_EVENTUALLY(NodesOf("app=web"), "aa");
  Apply(Pod(
      "urgent",
      {.requests = "cpu: 2", .labels = "app: web", .spec = "priorityClassName: " + AddClass(10)}));
  EXPECT_EVENTUALLY(NodeOf("urgent"), "a");
  EXPECT_EQ(NodesOf("app=web"), "aa");
}

}  // namespace
}  // namespace berth::e2e
