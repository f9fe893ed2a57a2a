// With a real Kueue, a job starts only once Berth holds room for all its pods.

#include <iostream>

#include "base/file.h"
#include "e2e/kueue/fixture.h"
#include "e2e/kueue/real_kueue.h"

namespace berth::e2e {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class WithKueue : public ProvisioningTest {
 protected:
  static void SetUpTestSuite() {
    ASSERT_FALSE(ExternalCluster::Chosen()) << "this suite needs the lab's own cluster";
    ASSERT_NO_FATAL_FAILURE(ProvisioningTest::SetUpTestSuite());
    auto started = StartKueue(Environment::Shared().cluster());
    ASSERT_TRUE(started) << started.error().message;
    Kueue() = std::move(*started);
  }
  static void TearDownTestSuite() { Kueue().reset(); }

  void SetUp() override {
    ProvisioningTest::SetUp();
    if (HasFatalFailure()) return;
    for (const std::string file : {"admission-check.yaml", "sample-queue.yaml"})
      Kubectl({"apply", "--filename", lab::SourcePath("config/kueue/" + file)});
    // Room for two shapes, and leave to preempt.
    Kubectl({"patch", "clusterqueue/batch", "--type=json", R"(--patch=[
        {op: add, path: /spec/resourceGroups/0/flavors/0/resources/0/nominalQuota, value: 10},
        {op: add, path: /spec/preemption, value: {withinClusterQueue: LowerPriority}}])"});
    ASSERT_EVENTUALLY(Condition("localqueue/batch", "Active"), StartsWith("True"));
  }

  // The next test needs the quota.
  void TearDown() override {
    if (HasFailure()) {
      const std::string log = ReadFile(LogOfKueue(cluster())).value_or("");
      std::cout << log.substr(log.size() - std::min<size_t>(log.size(), 8000));
    }
    if (!ns().empty()) Kubectl({"delete", "jobs,workloads,provreq", "--all", "--timeout=90s"});
    ProvisioningTest::TearDown();
  }

  static std::string Job(std::string_view name, int pods, std::string_view requests,
                         std::string_view labels = "", std::string_view annotations = "") {
    return fmt::format(
        "---\n{{apiVersion: batch/v1, kind: Job, metadata: {{name: {}, annotations: {{{}}}, "
        "labels: "
        "{{kueue.x-k8s.io/queue-name: batch, {}}}}}, spec: {{parallelism: {}, template: {{{}}}}}}}",
        name, annotations, labels, pods, PodSpec(requests));
  }

  // What Kueue makes of a job with a driver and workers.
  void SubmitTwoShapes() const {
    Apply(fmt::format(R"(
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {{name: train}}
spec:
  queueName: batch
  podSets:
  - {{name: driver, count: 1, template: {{{}}}}}
  - {{name: worker, count: 2, template: {{{}}}}})",
                      PodSpec("cpu: 2"), PodSpec("cpu: 4")));
  }

  // As the job's controller would, with the annotations that Kueue has for the pod set.
  void StartPod(std::string_view name, std::string_view set, const std::string& requests) const {
    const std::string annotations = Get(
        "workload/train",
        fmt::format(R"({{.status.admissionChecks[0].podSetUpdates[?(@.name=="{}")].annotations}})",
                    set));
    ASSERT_THAT(annotations, StartsWith("{"));
    Apply(Pod(name, {.requests = requests,
                     .labels = "app: train",
                     .annotations = annotations.substr(1, annotations.size() - 2),
                     .scheduler = "default-scheduler"}));
  }

  std::string AdmissionChecks() const {
    return OfEach("workloads",
                  "{.status.admissionChecks[*].state}: {.status.admissionChecks[*].message}");
  }

  // One of the job's two slots has its room, which the rival would take if it could.
  void GatherHalf() const {
    FragmentTheCluster();
    Apply(Job("train", 2, "cpu: 3"));
    EndThePodOn(AwaitGathering(2)[0]);
    EXPECT_EQ(NodeOf("rival"), "");
  }

  void ExpectToFreeTheRoom(const lab::Arguments& command, std::string_view input = {}) const {
    const std::string held(Split(Reservations(), ' ')[0]);
    const Time start = Now();
    Kubectl(command, input);
    EXPECT_EVENTUALLY(Reservations(), Not(HasSubstr(held)));
    const Time freed = Now();
    ExpectTheRivalToGetTheRoom();
    std::cout << fmt::format("Freed after {:.2f} s, and the rival bound after {:.2f} s.\n",
                             Seconds(freed - start), Seconds(Now() - start));
  }

 private:
  static std::unique_ptr<lab::Process>& Kueue() {
    static std::unique_ptr<lab::Process> process;
    return process;
  }
};

TEST_F(WithKueue, TheSampleJobRunsInItsSlotsAndLeavesNothingWhenItFinishes) {
  AddNode("n1");
  Kubectl({"create", "--filename", lab::SourcePath("config/kueue/sample-job.yaml")});
  ASSERT_EVENTUALLY(Claimants("job-name=train"), "++");
  ASSERT_EVENTUALLY(OfEach("pods", "{.status.phase} "), "Running Running ");
  const std::string pods = OfEach("pods", "pod/{.metadata.name} ");
  for (const std::string_view pod : Split(Trim(pods), ' ')) {
    Kubectl(
        {"patch", std::string(pod), "--subresource=status", "--patch=status: {phase: Succeeded}"});
  }
  EXPECT_EVENTUALLY(Condition("job/train", "Complete"), StartsWith("True"));
  EXPECT_EVENTUALLY(Reservations(), "");
}

TEST_F(WithKueue, AJobStaysSuspendedWhileRoomGathersAndThenAllItsPodsBindAheadOfARival) {
  FragmentTheCluster();
  Apply(Job("train", 2, "cpu: 3"));
  const std::vector<std::string> nodes = AwaitGathering(2);
  EndThePodOn(nodes[0]);
  EXPECT_EVENTUALLY(AdmissionChecks(), StartsWith("Pending: spec.podSets[0]: Reservation"));
  std::cout << "Kueue shows " << AdmissionChecks() << "\n";
  EXPECT_EQ(OfEach("workloads", "{.status.admission.clusterQueue}"), "batch") << "it has quota";
  EXPECT_EQ(Get("job/train", "{.spec.suspend}"), "true");

  const Time start = Now();
  EndThePodOn(nodes[1]);
  EXPECT_EVENTUALLY(Claimants("job-name=train"), "++");
  std::cout << fmt::format("Bound {:.2f} s after the last pod in the way was deleted.\n",
                           Seconds(Now() - start));
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(WithKueue, AJobWithTwoPodShapesGetsRoomForBoth) {
  FragmentTheCluster();
  SubmitTwoShapes();
  AwaitGathering(3);
  EXPECT_THAT(AdmissionChecks(), StartsWith("Pending"));
  Kubectl({"delete", "pod", "on-n1", "on-n2", "on-n3"});
  ASSERT_EVENTUALLY(Condition("workload/train", "Admitted"), StartsWith("True"));
  StartPod("driver", "driver", "cpu: 2");
  StartPod("worker-0", "worker", "cpu: 4");
  StartPod("worker-1", "worker", "cpu: 4");
  EXPECT_EVENTUALLY(Claimants("app=train"), "+++");
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(WithKueue, FinishingFreesTheRoomThatNoPodClaimed) {
  for (const char* node : {"n1", "n2", "n3"}) AddNode(node, {.cpu = "4"});
  SubmitTwoShapes();
  ASSERT_EVENTUALLY(Condition("workload/train", "Admitted"), StartsWith("True"));
  AddRival("cpu: 3");
  ExpectToFreeTheRoom(
      {"patch", "workload/train", "--subresource=status", "--type=json", R"(--patch=[
      {op: add, path: /status/conditions/-, value: {type: Finished, status: "True",
       reason: Succeeded, message: done, lastTransitionTime: "2027-01-01T00:00:00Z"}}])"});
}

TEST_F(WithKueue, DeactivatingFreesTheRoom) {
  GatherHalf();
  ExpectToFreeTheRoom({"patch", OfEach("workloads", "workload/{.metadata.name}"), "--type=merge",
                       "--patch=spec: {active: false}"});
}

TEST_F(WithKueue, PreemptingFreesTheRoomAndTheJobGetsNewRoomLater) {
  Apply(R"({apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass,
            metadata: {name: urgent}, value: 100})");
  GatherHalf();
  const std::string first_room = Reservations();
  const std::string request = OfEach("provreq", "provreq/{.metadata.name}");
  // It takes the quota, but fits no node.
  ExpectToFreeTheRoom({"create", "--filename=-"},
                      Job("urgent", 1, "cpu: 5", "kueue.x-k8s.io/priority-class: urgent"));

  Kubectl({"delete", "job/urgent", "pod/rival"});
  Kubectl({"delete", "pods", "--all"});
  EXPECT_EVENTUALLY(Claimants("job-name=train"), "++");
  EXPECT_THAT(Condition(request, "Provisioned"), StartsWith("True")) << "it has the same name";
  EXPECT_THAT(Reservations(), Not(HasSubstr(first_room)));
}

TEST_F(WithKueue, DeletingFreesTheRoom) {
  GatherHalf();
  ExpectToFreeTheRoom({"delete", "job/train"});
}

TEST_F(WithKueue, AJobThatFindsNoRoomInTimeIsTriedAgainAndThenGivesItsQuotaBack) {
  Kubectl({"patch", "provisioningrequestconfig/berth", "--type=merge",
           "--patch=spec: {retryStrategy: {backoffLimitCount: 1, backoffBaseSeconds: 1}}"});
  AddNode("n1", {.cpu = "4"});
  Apply(Job("train", 1, "cpu: 5", "", "provreq.kueue.x-k8s.io/ValidUntilSeconds: '3'"));
  EXPECT_EVENTUALLY(OfEach("provreq", "{.metadata.name}"), testing::EndsWith("-berth-2"));
  EXPECT_EVENTUALLY(OfEach("workloads", "{.spec.active}"), "false");
  EXPECT_EVENTUALLY(OfEach("workloads", "{.status.conditions[*].message}"),
                    HasSubstr("there was no room by"));
  EXPECT_EVENTUALLY(OfEach("workloads", "{.status.admission}"), "");
  EXPECT_EVENTUALLY(Reservations(), "");
}

// Last, since it takes Berth away.
TEST_F(WithKueue, UninstallingEndsRequestsAndWarnsOfAQueueThatNamesTheCheck) {
  GatherHalf();
  Kubectl({"label", "admissioncheck/berth", "provisioningrequestconfig/berth",
           "berth.dev/install=true"});
  // The lab's Berth is no pod of its Deployment, so that is kept until the test has stopped Berth.
  const lab::Kubectl home = cluster().kubectl().In("berth-system");
  const auto set_finalizers = [&](const std::string& list) {
    return home({"patch", "deployment/berth", "--type=merge",
                 "--patch=metadata: {finalizers: " + list + "}"});
  };
  ASSERT_TRUE(set_finalizers("[lab.berth.dev/running]"));
  const std::filesystem::path output = cluster().files() / "uninstall.log";
  const auto removal = lab::Process::Start(
      {lab::BerthBinary(), "uninstall", "--kubeconfig=" + cluster().kubeconfig().string()}, output);
  ASSERT_TRUE(removal) << removal.error().message;
  ASSERT_EVENTUALLY(home.Get("deployment/berth", "{.metadata.deletionTimestamp}").value_or(""),
                    Not(""));
  StopBerth();
  ASSERT_TRUE(set_finalizers("[]"));

  EXPECT_EQ((*removal)->Wait(lab::kPatience), 0);
  EXPECT_THAT(ReadFile(output).value_or(""), AllOf(HasSubstr("warning: a ClusterQueue"),
                                                   HasSubstr("AdmissionCheck berth (held by")));
  EXPECT_FALSE(Exists("provisioningrequestconfig/berth"));
  EXPECT_EQ(OfEach("provreq", "{.metadata.name}"), "") << "the kind stays";
  ExpectTheRivalToGetTheRoom();

  // The fixture cleans up after a Berth that is installed.
  ASSERT_TRUE(lab::InstallBerth(cluster()));
}

}  // namespace
}  // namespace berth::e2e
