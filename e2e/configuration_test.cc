// `berth run --config`, beside the stock scheduler and in its place.

#include "e2e/fixture/scheduling_fixture.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class ConfiguredBerth : public SchedulingTest {
 protected:
  ConfiguredBerth() : SchedulingTest({.simulated_nodes = true, .processes = true}) {}

  void RunWith(std::string_view fields) {
    const std::string text = fmt::format(
        "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n{}", fields);
    RestartBerth({"--config=" + cluster().files().Write("berth.yaml", text).value().string()});
  }

  static std::string Workload(std::string_view api_version, std::string_view kind,
                              std::string_view name, std::string_view spec,
                              std::string_view pod_spec = "") {
    return fmt::format(R"(
---
apiVersion: {0}
kind: {1}
metadata: {{name: {2}}}
spec:
  {3}
  template:
    metadata: {{labels: {{app: {2}}}, annotations: {{{5}}}}}
    spec: {{containers: [{{name: app, image: app}}], {4}}})",
                       api_version, kind, name, spec, pod_spec,
                       kind == "Job" ? "mockPod.netflix.com/runTime: 1ms" : "");
  }

  std::string LocalVolume(std::string_view node) const {
    return fmt::format(R"(
---
apiVersion: v1
kind: PersistentVolume
metadata: {{name: {0}-{1}, labels: {{test: {0}}}}}
spec:
  storageClassName: {0}
  capacity: {{storage: 1Gi}}
  accessModes: [ReadWriteOnce]
  local: {{path: /data}}
  nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions:
    [{{key: kubernetes.io/hostname, operator: In, values: [{1}]}}]}}]}}}})",
                       ns(), node);
  }
};

TEST_F(ConfiguredBerth, AFileWrittenForABandwidthPluginSchedulesAndWinsOverAnObject) {
  ASSERT_NO_FATAL_FAILURE(RunWith(R"(
clientConnection: {kubeconfig: /etc/kubernetes/scheduler.conf}
leaderElection: {leaderElect: false}
profiles:
- schedulerName: my-scheduler
  pluginConfig:
  - {name: NodeBandwidthFit, args: {reservedBandwidthForSystem: 100Mi, nodeBandwidth: 1Gi}}
  plugins:
    preFilter: &bandwidth {enabled: [{name: NodeBandwidthFit}]}
    filter: *bandwidth
    score: *bandwidth)"));
  Apply(R"({apiVersion: berth.dev/v1alpha1, kind: SchedulerProfile, metadata: {name: my-scheduler},
      spec: {pluginConfig: [{name: NodeBandwidthFit, args: {nodeBandwidth: 100G}}]}})");
  ASSERT_EVENTUALLY(Condition("schedulerprofile/my-scheduler", "Ready"),
                    StartsWith("False OverriddenByConfig"));

  AddNode("a");
  const PodOptions sender{
      .annotations = "etri.io/egress-bw-reqeust: 600Mi, etri.io/egress-bw-limit: 600Mi",
      .scheduler = "my-scheduler"};
  Apply(Pod("first", sender));
  ASSERT_EVENTUALLY(NodeOf("first"), "a");
  Apply(Pod("second", sender));
  ASSERT_EVENTUALLY(WhyPending("second"), HasSubstr("Insufficient egress bandwidth"));

  Kubectl({"delete", "schedulerprofile/my-scheduler"});
  AddNode("b");
  EXPECT_EVENTUALLY(NodeOf("second"), "b");
}

TEST_F(ConfiguredBerth, EveryKindOfWorkloadRunsWithNoKubeScheduler) {
  cluster().StopScheduler();
  ASSERT_NO_FATAL_FAILURE(RunWith("profiles: [{schedulerName: default-scheduler}]"));
  AddNode("a");
  AddNode("b");
  Apply(fmt::format(R"(
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {{name: {0}, labels: {{test: {0}}}}}
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer)",
                    ns()) +
        LocalVolume("a") + LocalVolume("b"));
  const std::string claims = fmt::format(
      "volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{storageClassName: {}, "
      "accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}}}]",
      ns());
  Apply(Workload("apps/v1", "Deployment", "web",
                 "replicas: 4\n  selector: {matchLabels: {app: web}}") +
        Workload("apps/v1", "StatefulSet", "db",
                 "replicas: 2\n  selector: {matchLabels: {app: db}}\n  " + claims) +
        Workload("apps/v1", "DaemonSet", "agent", "selector: {matchLabels: {app: agent}}") +
        Workload("batch/v1", "Job", "batch", "completions: 2", "restartPolicy: Never"));

  EXPECT_EVENTUALLY(Get("deployment/web", "{.status.readyReplicas}"), "4");
  EXPECT_EVENTUALLY(Get("statefulset/db", "{.status.readyReplicas}"), "2");
  EXPECT_EVENTUALLY(Get("daemonset/agent", "{.status.numberReady}"), "2");
  EXPECT_EVENTUALLY(Get("job/batch", "{.status.succeeded}"), "2");
  for (const std::string pod : {"db-0", "db-1"}) {
    EXPECT_EQ(Get("pvc/data-" + pod, "{.spec.volumeName}"), ns() + "-" + NodeOf(pod));
  }
  Kubectl(
      {"delete", "persistentvolumes,storageclasses", "--selector=test=" + ns(), "--wait=false"});
}

}  // namespace
}  // namespace berth::e2e
