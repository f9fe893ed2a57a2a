// A StatefulSet on local volumes, in a full cluster.

#include "e2e/fixture/rival_fixture.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;

constexpr std::string_view kDatabase = R"(
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, annotations: {berth.dev/hold: 5m}}
spec:
  replicas: 2
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}, annotations: {mockPod.netflix.com/killTime: 3s}}
    spec:
      schedulerName: berth
      containers: [{name: db, image: db, resources: {requests: {cpu: 4}}}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}})";

class LocalDatabase : public RivalTest {
 protected:
  LocalDatabase() : RivalTest({.simulated_nodes = true, .processes = true}) {}

  void AddNodeWithDisk(const std::string& node, const std::string& for_pod) const {
    AddNode(node);
    Apply(fmt::format(R"(
apiVersion: v1
kind: PersistentVolume
metadata: {{name: {0}-{1}}}
spec:
  capacity: {{storage: 1Gi}}
  accessModes: [ReadWriteOnce]
  claimRef: {{namespace: {0}, name: data-{2}}}
  local: {{path: /data}}
  nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: [
      {{key: kubernetes.io/hostname, operator: In, values: [{1}]}}]}}]}}}})",
                      ns(), node, for_pod));
  }

  std::string Layout() const {
    return Kubectl({"get", "pods",
                    "--output=jsonpath={range .items[*]}{.metadata.name}@{.spec.nodeName} {end}"});
  }
  std::string Holds() const {
    return Kubectl({"get", "rsv", "--output=jsonpath={..replaces.name}"});
  }
};

TEST_F(LocalDatabase, EveryPodReturnsToItsNodeAndScalingDownLeavesNoHold) {
  const std::string at_home = "db-0@a db-1@b rival@ ";
  ReviveBerth();
  AddNodeWithDisk("a", "db-0");
  AddNodeWithDisk("b", "db-1");
  Apply(kDatabase);
  ASSERT_EVENTUALLY(Layout(), "db-0@a db-1@b ");
  AddRival("cpu: 4");

  Kubectl({"rollout", "restart", "statefulset/db"});
  Kubectl({"rollout", "status", "statefulset/db", "--timeout=90s"});
  ASSERT_EQ(Layout(), at_home);
  ASSERT_EVENTUALLY(Holds() + ShieldPods(), "");

  Kubectl({"rollout", "restart", "statefulset/db"});
  ASSERT_EVENTUALLY(Holds() + " " + ShieldPods(),
                    testing::ContainsRegex("db-. .*(marker|shield) [ab]"));
  KillBerth();
  ASSERT_EVENTUALLY(Layout(), testing::ContainsRegex("db-.@ "));
  ReviveBerth();
  Kubectl({"rollout", "status", "statefulset/db", "--timeout=90s"});
  ASSERT_EQ(Layout(), at_home);

  Kubectl({"drain", "a", "--timeout=90s"});
  ASSERT_EVENTUALLY(WhyPending("db-0"), HasSubstr("Unschedulable"));
  EXPECT_EVENTUALLY(
      Kubectl({"get", "rsv", "--output=jsonpath={..conditions[0].reason}{..expiresAt}"}),
      "WaitingForNode");
  Kubectl({"uncordon", "a"});
  ASSERT_EVENTUALLY(Layout(), at_home);

  Kubectl({"scale", "statefulset/db", "--replicas=1"});
  EXPECT_EVENTUALLY(Layout(), "db-0@a rival@b ");
  EXPECT_EVENTUALLY(Holds() + ShieldPods(), "");
}

}  // namespace
}  // namespace berth::e2e
