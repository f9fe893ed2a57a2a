// What people can find out and do about their workloads and holds, with and without rights to the
// whole cluster.

#include "base/text.h"
#include "e2e/fixture/scheduling_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class SelfHelp : public SchedulingTest {
 protected:
  SelfHelp() : SchedulingTest({.simulated_nodes = true, .processes = true}) {}

  // Both streams of a command, on one line.
  static std::string Says(lab::Arguments arguments, std::string_view input = {}) {
    arguments.insert(arguments.begin(), lab::BerthBinary());
    const lab::Output output = lab::RunCommand(arguments, input).value();
    std::string text = output.out + output.err;
    std::ranges::replace(text, '\n', ' ');
    std::vector<std::string> words;
    for (const std::string_view word : Split(text, ' ')) {
      if (!word.empty()) words.emplace_back(word);
    }
    return Join(words, " ");
  }
  std::string AdminFlag() const { return "--kubeconfig=" + std::string(cluster().kubeconfig()); }
  std::string Explain(const std::string& object) const {
    return Says({"explain", object, "--namespace=" + ns(), AdminFlag()});
  }
  std::string ExplainToTenant(const std::string& object) const {
    return Says({"explain", object, "--namespace=" + ns(), "--kubeconfig=" + tenant_});
  }

  void AddTenant(const std::vector<std::string>& roles = {"edit", "berth-reservation-editor"}) {
    Kubectl({"create", "serviceaccount", "tenant"});
    for (const std::string& role : roles) {
      Kubectl({"create", "rolebinding", role, "--clusterrole=" + role,
               "--serviceaccount=" + ns() + ":tenant"});
    }
    const std::string token = cluster().ServiceAccountToken(ns(), "tenant").value();
    tenant_ = cluster().files().Write("tenant", cluster().KubeconfigWith(token)).value();
    ASSERT_EVENTUALLY(TenantCan("list"), true);
  }
  std::string AsTenant() const { return "--as=system:serviceaccount:" + ns() + ":tenant"; }
  bool TenantCan(const std::string& verb) const {
    return cluster()
        .kubectl()
        .In(ns())({"auth", "can-i", verb, "reservations", AsTenant()})
        .has_value();
  }

  void Hold(const std::string& name, const std::string& spec) const {
    Apply(Reservation(name, spec));
    ASSERT_EVENTUALLY(Condition("rsv/" + name, "Ready"), StartsWith("True"));
  }
  void AddPending(const std::string& name, const PodOptions& pod) const {
    Apply(Pod(name, pod));
    ASSERT_EVENTUALLY(WhyPending(name), testing::AnyOf(StartsWith("False Unschedulable"),
                                                       StartsWith("False WaitingForSlot")));
  }

  static std::string Template(std::string_view app, const PodOptions& pod) {
    return fmt::format(
        "template: {{metadata: {{labels: {{app: {}}}, annotations: {{{}}}}}, spec: "
        "{{schedulerName: {}, "
        "containers: [{{name: app, image: app, resources: {{requests: {{{}}}}}}}], {}}}}}",
        app, pod.annotations, pod.scheduler, pod.requests, pod.spec);
  }
  static std::string Object(std::string_view version, std::string_view kind, std::string_view name,
                            std::string_view spec) {
    return fmt::format("\n---\n{{apiVersion: {}, kind: {}, metadata: {{name: {}}}, spec: {{{}}}}}",
                       version, kind, name, spec);
  }
  static std::string App(std::string_view kind, std::string_view name, const PodOptions& pod,
                         std::string_view more = "") {
    return Object("apps/v1", kind, name,
                  fmt::format("selector: {{matchLabels: {{app: {}}}}}, {}, {}", name,
                              Template(name, pod), more));
  }

 private:
  std::string tenant_;
};

TEST_F(SelfHelp, ExplainCountsAWorkloadsPodsAndSaysWhyTheRestWait) {
  AddNode("n1");
  AddTenant();
  Hold("launch",
       "resources: {cpu: 2}, reuse: Pool, owners: [{controller: {kind: Deployment, name: web}}]");
  Apply(App("Deployment", "web", {.requests = "cpu: 2"}, "replicas: 3") +
        App("Deployment", "web-admin", {}));
  const std::string headline =
      "Deployment " + ns() + "/web runs 2 of its 3 pods; 1 waits for a node. Pod ";
  const auto answers =
      AllOf(StartsWith(headline), HasSubstr("fits on no node: too little cpu"),
            HasSubstr("owns Reservation launch, which holds 1 of its 1 slot of 2 CPUs"),
            HasSubstr("Raise the count of Reservation launch"));
  EXPECT_EVENTUALLY(Explain("deploy/web"), answers);
  EXPECT_EVENTUALLY(ExplainToTenant("deployments.apps/web"), answers);
  EXPECT_EVENTUALLY(Explain("deploy/web-admin"),
                    HasSubstr("runs 1 of its 1 pod. Its pods own no Reservation."));
  EXPECT_THAT(
      Says({"explain", "deploy/web", "-A", "-o", "json", AdminFlag()}),
      AllOf(HasSubstr(R"("verdict": "Waiting")"), HasSubstr(R"("reservations": [ "launch" ])"),
            HasSubstr(R"("wanted": 3, "running": 2, "starting": 0, "waiting": 1)")));
}

TEST_F(SelfHelp, ExplainKnowsEveryKindOfWorkloadAndWhyPodsCannotBeCreated) {
  AddNode("n1");
  const std::string once = Template("once", {.spec = "restartPolicy: Never"});
  const PodOptions refused = {.spec = "restartPolicy: Never, serviceAccountName: missing"};
  Hold("nightly", "resources: {cpu: 1}, owners: [{controller: {kind: CronJob, name: idle}}]");
  Apply(App("StatefulSet", "a", {}) + App("ReplicaSet", "b", {}) + App("DaemonSet", "c", {}) +
        Object("v1", "ReplicationController", "d", Template("d", {})) +
        Object("batch/v1", "Job", "e", once) +
        Object("batch/v1", "CronJob", "f",
               "schedule: '@yearly', jobTemplate: {spec: {" + once + "}}") +
        Object("batch/v1", "CronJob", "idle",
               "schedule: '@yearly', jobTemplate: {spec: {" + once + "}}") +
        Object("batch/v1", "Job", "refused", Template("refused", refused)) +
        App("Deployment", "refused", {.spec = "serviceAccountName: missing"}));
  Kubectl({"create", "job", "by-hand", "--from=cronjob/f"});
  for (const char* object : {"sts/a", "rs/b", "ds/c", "rc/d", "job/e", "cj/f"}) {
    EXPECT_EVENTUALLY(Explain(object), HasSubstr("runs 1 of its 1 pod."));
  }
  EXPECT_THAT(Explain("cj/idle"), HasSubstr("wants no pods now. Its pods own Reservation nightly"));
  for (const char* object : {"job/refused", "deploy/refused"}) {
    EXPECT_EVENTUALLY(Explain(object),
                      testing::ContainsRegex(
                          "runs 0 of its 1 pod. It can't create pods: .*\"missing\" not found"));
  }
}

TEST_F(SelfHelp, AnOwnerThatOutgrowsItsSlotIsToldByHowMuchAndTheAdviceWorks) {
  AddNode("n1");
  AddTenant();
  Apply(Pod("filler", {.requests = "cpu: 1500m"}));
  ASSERT_EVENTUALLY(NodeOf("filler"), "n1");
  Hold("launch", "resources: {cpu: 2}, owners: [{selector: {matchLabels: {app: web}}}]");
  AddPending("web", {.requests = "cpu: 3", .labels = "app: web"});
  AddPending("huge", {.requests = "cpu: 9", .labels = "app: web"});

  const std::string owns =
      "Pod " + ns() + "/web owns a free slot of Reservation launch on n1, but ";
  const auto advises = HasSubstr("Raise the resources of Reservation launch to 3 CPUs");
  EXPECT_THAT(
      Explain("pod/web"),
      AllOf(StartsWith(owns + "asks for 0.5 CPUs more than the slot and the node have free."),
            advises, HasSubstr("Lower the cpu request to 2500m"),
            Not(HasSubstr("End Reservation"))));
  EXPECT_THAT(ExplainToTenant("pod/web"),
              AllOf(StartsWith(owns + "asks for 1 CPU more than the slot has."), advises));
  EXPECT_THAT(Explain("pod/huge"), AllOf(HasSubstr("6.5 CPUs more"), Not(HasSubstr("Raise"))));
  EXPECT_THAT(ExplainToTenant("rsv/launch"), HasSubstr("Owners without a node: huge and web."));

  Kubectl({"patch", "rsv/launch", AsTenant(), "--type=merge",
           R"(--patch={"spec": {"resources": {"cpu": 3}}})"});
  Kubectl({"delete", "pod/filler"});
  EXPECT_EVENTUALLY(Get("pod/web", R"({.metadata.annotations.berth\.dev/claimed})"),
                    StartsWith("launch/"));
}

TEST_F(SelfHelp, AnOwnerThatCannotGoToItsSlotsNodeIsToldWhatBarsIt) {
  AddNode("n1");
  AddTenant();
  Kubectl({"taint", "node", "n1", "gpu=yes:NoSchedule"});
  Hold("launch",
       "resources: {cpu: 4}, placement: {tolerations: [{key: gpu, operator: Exists}]}, "
       "owners: [{selector: {matchLabels: {app: web}}}]");
  const std::string tolerant = "tolerations: [{key: gpu, operator: Exists}], ";
  AddPending("plain", {.requests = "cpu: 1", .labels = "app: web"});
  AddPending(
      "picky",
      {.requests = "cpu: 1", .labels = "app: web", .spec = tolerant + "nodeSelector: {disk: ssd}"});
  AddPending("social",
             {.requests = "cpu: 1",
              .labels = "app: web",
              .spec = tolerant +
                      "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                      "[{topologyKey: zone, labelSelector: {matchLabels: {app: db}}}]}}"});
  AddPending("proud", {.requests = "cpu: 1",
                       .labels = "app: web",
                       .annotations = "berth.dev/claim: Never",
                       .spec = tolerant});

  EXPECT_THAT(Explain("pod/plain"),
              AllOf(HasSubstr("launch on n1, but can't go to that node: tainted gpu=yes."),
                    HasSubstr("Tolerate the taint gpu")));
  EXPECT_THAT(Explain("pod/picky"), HasSubstr("can't go to that node: lacks the label disk=ssd."));
  EXPECT_THAT(Explain("pod/social"), HasSubstr("can't go to that node: didn't match pod affinity"));
  EXPECT_THAT(Explain("pod/proud"), HasSubstr("but declines every slot"));
  EXPECT_THAT(ExplainToTenant("pod/plain"),
              AllOf(HasSubstr("for a reason other than its size"),
                    HasSubstr("a taint that it doesn't tolerate (1 node)")));
}

TEST_F(SelfHelp, AnOwnerWhoseVolumeIsElsewhereIsToldSo) {
  AddNode("n1");
  Hold("launch", "resources: {cpu: 4}, owners: [{pod: db}]");
  const std::string terms = "accessModes: [ReadWriteOnce], storageClassName: '', ";
  Apply(Object("v1", "PersistentVolume", ns(),
               terms +
                   "capacity: {storage: 1Gi}, local: {path: /data}, nodeAffinity: {required: "
                   "{nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]}}") +
        Object("v1", "PersistentVolumeClaim", "data",
               terms + "resources: {requests: {storage: 1Gi}}, volumeName: " + ns()));
  ASSERT_EVENTUALLY(PhaseOf("pvc/data"), "Bound");
  AddPending("db", {.requests = "cpu: 1",
                    .spec = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"});
  EXPECT_THAT(
      Explain("pod/db"),
      AllOf(HasSubstr("but can't go to that node: didn't match PersistentVolume's node affinity"),
            HasSubstr("Make Reservation launch again")));
  Kubectl({"delete", "pv", ns(), "--wait=false"});
}

TEST_F(SelfHelp, AnOwnerOfAnotherSchedulerIsToldThatFirst) {
  AddNode("n1");
  AddTenant();
  Hold("launch", "resources: {cpu: 4}, owners: [{controller: {kind: StatefulSet, name: db}}]");
  Apply(App("StatefulSet", "db", {.requests = "cpu: 4", .scheduler = "default-scheduler"}));
  ASSERT_EVENTUALLY(WhyPending("db-0"), StartsWith("False Unschedulable"));
  const auto answers =
      AllOf(StartsWith("Pod " + ns() +
                       "/db-0 owns a free slot of Reservation launch on n1, but can't claim a "
                       "slot: its scheduler is default-scheduler"),
            HasSubstr("- Set schedulerName: berth in the pod template of StatefulSet db."),
            Not(HasSubstr("would also find")));
  EXPECT_THAT(Explain("pod/db-0"), answers);
  EXPECT_THAT(ExplainToTenant("pod/db-0"), answers);
}

TEST_F(SelfHelp, ADaemonSetsPodBehindAHoldIsNeverSentToAnotherNode) {
  AddNode("n1");
  Hold("launch", "resources: {cpu: 3}, owners: [{pod: none}]");
  AddNode("n2", {.cpu = "16"});
  Apply(App("DaemonSet", "agent", {.requests = "cpu: 2", .scheduler = "default-scheduler"}));
  ASSERT_EVENTUALLY(Explain("ds/agent"), HasSubstr("runs 1 of its 2 pods; 1 waits for a node"));
  EXPECT_THAT(
      Explain("ds/agent"),
      AllOf(
          HasSubstr(
              "is a DaemonSet's pod for n1, where the room that it needs is held by Reservation " +
              ns() + "/launch."),
          HasSubstr("End Reservation"), Not(HasSubstr("affinity")), Not(HasSubstr(" n2")),
          Not(HasSubstr("Add a node"))));
}

TEST_F(SelfHelp, WithEditAloneOneCanSeeAndEndAHoldOnDeleteButMakeNone) {
  AddNode("n1");
  AddTenant({"edit"});
  Apply(Pod("db", {.requests = "cpu: 1", .annotations = "berth.dev/hold: 1d12h"}));
  ASSERT_EVENTUALLY(NodeOf("db"), "n1");
  Kubectl({"delete", "pod/db", AsTenant()});
  ASSERT_EVENTUALLY(Get("rsv", "{.items[*].status.phase} {.items[*].spec.ttl}"), "Held 129600s");
  const std::string hold =
      "rsv/" + Kubectl({"get", "rsv", AsTenant(), "--output=jsonpath={.items[0].metadata.name}"});
  EXPECT_THAT(ExplainToTenant(hold), HasSubstr("To end it: kubectl delete " + hold));
  for (const char* verb : {"create", "update", "patch"}) EXPECT_FALSE(TenantCan(verb)) << verb;
  Kubectl({"delete", hold, AsTenant()});
  EXPECT_FALSE(Exists(hold));
}

TEST_F(SelfHelp, ATenantLearnsNoNameOfAnotherNamespace) {
  AddNode("n1");
  AddTenant();
  const std::string other = "secret-" + ShortHash(ns());
  Kubectl({"create", "namespace", other});
  Apply(fmt::format(
      "{{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {{name: {}}}, value: 9}}",
      other));
  Apply(Pod("low", {.requests = "cpu: 4", .annotations = "workload.netflix.com/name: low"}));
  ASSERT_EVENTUALLY(PhaseOf("pod/low"), "Running");
  Kubectl({"patch", "pod/low", R"(--patch={"metadata":{"finalizers":["example.com/keep"]}})"});
  Kubectl({"create", "--namespace=" + other, "--filename=-"},
          Reservation("secret",
                      "resources: {cpu: 4}, owners: [{pod: none}], preemptionPolicy: "
                      "PreemptLowerPriority, priorityClassName: " +
                          other));
  EXPECT_EVENTUALLY(Events("pod/low"),
                    HasSubstr("Preempted by a Reservation of another namespace"));
  EXPECT_THAT(Get("pod/low", "{.metadata.annotations} {.status}"), Not(HasSubstr("secret")));
  Kubectl({"patch", "pod/low", R"(--patch={"metadata":{"finalizers":null}})"});
  ASSERT_EVENTUALLY(
      Kubectl({"get", "rsv/secret", "--namespace=" + other, "--output=jsonpath={.status.phase}"}),
      "Held");

  Apply(Reservation("mine", "resources: {cpu: 1}, owners: [{pod: web}]"));
  ASSERT_EVENTUALLY(Condition("rsv/mine", "Ready"), StartsWith("False Unschedulable"));
  AddPending("web", {.requests = "cpu: 1"});
  EXPECT_THAT(Explain("pod/web"), HasSubstr(other + "/secret"));
  EXPECT_THAT(
      ExplainToTenant("pod/web"),
      AllOf(HasSubstr("cpu reserved for other pods (1 node)"), HasSubstr("owns Reservation mine"),
            HasSubstr("not Ready (Unschedulable)"), Not(HasSubstr("secret"))));
  EXPECT_THAT(ExplainToTenant("rsv/mine"),
              AllOf(HasSubstr("holds 0 of its 1 slot"), Not(HasSubstr("secret"))));
  Kubectl({"delete", "rsv/secret", "--namespace=" + other});
  Kubectl({"delete", "namespace/" + other, "priorityclass/" + other, "--wait=false"});
}

TEST_F(SelfHelp, AWorkloadsHistoryHasItsPastPodsAndTheirHolds) {
  AddNode("n1");
  const PodOptions pod = {.requests = "cpu: 1", .annotations = "berth.dev/hold: 5m"};
  Apply(App("StatefulSet", "db", pod) + App("StatefulSet", "db-admin", pod) +
        App("Deployment", "web", pod));
  ASSERT_EVENTUALLY(Get("pods", "{.items[*].status.phase}"), "Running Running Running");
  const std::string first_web =
      Kubectl({"get", "pods", "--selector=app=web", "--output=jsonpath={.items[0].metadata.name}"});
  Kubectl({"delete", "pod", "db-admin-0", "db-0", first_web, "--wait=false"});
  const auto history = [&](const std::string& object) {
    return Says({"history", object, "--namespace=" + ns(),
                 "--journal=" + (cluster().files() / "journal.db").string()});
  };
  ASSERT_EVENTUALLY(history("sts/db-admin"), HasSubstr("in slot 0"));
  EXPECT_EVENTUALLY(history("sts/db"),
                    AllOf(testing::ContainsRegex("pod/db-0 Placed: On n1 .*rsv/db-0-[0-9a-f]+ "
                                                 "Created.*pod/db-0 Placed: On n1, in slot 0"),
                          Not(HasSubstr("admin")), Not(HasSubstr("web")), Not(HasSubstr("["))));
  EXPECT_EVENTUALLY(history("deploy/web"),
                    AllOf(HasSubstr("pod/" + first_web + " Placed"),
                          HasSubstr("in place of pod " + first_web), Not(HasSubstr("pod/db"))));
}

TEST_F(SelfHelp, CapacityTakesASelectorOnAClusterAndOnADump) {
  AddNode("n1", {.labels = {{"pool", "gpu"}}});
  AddNode("n2", {.labels = {{"pool", "cpu"}}});
  const auto only_the_first = AllOf(HasSubstr("n1 cpu"), HasSubstr("Total (1 node)"));
  EXPECT_THAT(Says({"capacity", "-l", "pool=gpu", AdminFlag()}), only_the_first);
  EXPECT_THAT(Says({"capacity", "-l", "pool,pool notin (cpu, arm)", "-f", "-"},
                   Kubectl({"get", "nodes", "--output=json"})),
              only_the_first);
  EXPECT_THAT(Says({"capacity", "-l", "!pool", AdminFlag()}), StartsWith("No node matches"));
  EXPECT_THAT(Says({"capacity", "-l", "pool in gpu", AdminFlag()}),
              HasSubstr(R"("pool in gpu" must be like pool=gpu)"));

  Hold("web", "resources: {cpu: 4}, count: 2, owners: [{placeholder: web}]");
  EXPECT_THAT(Says({"capacity", "--placeholder=web", "-l", "pool=cpu", AdminFlag()}),
              AllOf(HasSubstr("n2 " + ns() + "/web"), Not(HasSubstr("n1 "))));
}

TEST_F(SelfHelp, MetricsNameTheReservationsThatAreShortUntilTheyGo) {
  AddNode("n1");
  Apply(Reservation("web", "resources: {cpu: 3}, count: 3, minCount: 1, owners: [{pod: none}]"));
  const auto metrics = [&] { return berth().HttpGet("/metrics").value_or(""); };
  const std::string labels = fmt::format(R"({{name="web",namespace="{}")", ns());
  const std::string ready = "berth_reservation_ready" + labels;
  const std::string lacks = "berth_reservation_slots_short" + labels;
  EXPECT_EVENTUALLY(metrics(), AllOf(HasSubstr(ready + ",reason=\"Unschedulable\"} 0\n"),
                                     HasSubstr(lacks + "} 2\n")));
  Kubectl({"scale", "rsv/web", "--replicas=1"});
  EXPECT_EVENTUALLY(metrics(),
                    AllOf(HasSubstr(ready + ",reason=\"Held\"} 1\n"), HasSubstr(lacks + "} 0\n"),
                          Not(HasSubstr(ready + ",reason=\"Unschedulable"))));
  Kubectl({"delete", "rsv/web"});
  EXPECT_EVENTUALLY(metrics(), Not(HasSubstr(labels)));
}

}  // namespace
}  // namespace berth::e2e
