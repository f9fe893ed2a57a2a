// The simulated nodes that other tests stand on, checked with stock Kubernetes alone.

#include "e2e/fixture/fixture.h"

namespace berth::e2e {
namespace {

class SimulatedKubelet : public ClusterTest {
 protected:
  SimulatedKubelet() : ClusterTest({.simulated_nodes = true}) {}
};

TEST_F(SimulatedKubelet, KeepsALeaseAndRunsADeploymentUntilItIsScaledDown) {
  AddNode("n1");
  Kubectl({"create", "deployment", "web", "--image=web", "--replicas=2"});
  ASSERT_EVENTUALLY(Get("deployment/web", "{.status.availableReplicas}"), "2");
  EXPECT_EQ(Kubectl({"get", "lease/n1", "--namespace=kube-node-lease",
                     "--output=jsonpath={.spec.holderIdentity}"}),
            "n1");

  Kubectl({"scale", "deployment/web", "--replicas=0"});
  EXPECT_EVENTUALLY(Get("pods", "{.items[*].metadata.name}"), "");
}

TEST_F(SimulatedKubelet, CompletesAJobThatHasARunTime) {
  AddNode("n1");
  Apply(R"(
apiVersion: batch/v1
kind: Job
metadata: {name: report}
spec:
  template:
    metadata:
      annotations: {mockPod.netflix.com/runTime: 100ms}
    spec:
      restartPolicy: Never
      containers: [{name: report, image: report}])");
  EXPECT_EVENTUALLY(Get("job/report", "{.status.succeeded}"), "1");
}

}  // namespace
}  // namespace berth::e2e
