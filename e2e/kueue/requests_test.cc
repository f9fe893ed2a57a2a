// ProvisioningRequests on a real API server. The tests play Kueue's part.

#include "api/time.h"
#include "e2e/kueue/fixture.h"

namespace berth::e2e {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Requests : public ProvisioningTest {
 protected:
  using Sets = std::vector<std::pair<std::string, int>>;

  void TearDown() override {
    if (!IsSkipped() && !ns().empty()) Kubectl({"delete", "provreq", "--all"});
    ProvisioningTest::TearDown();
  }

  static std::string Template(std::string_view name, std::string_view requests,
                              std::string_view more = "") {
    return fmt::format(
        "\n---\n{{apiVersion: v1, kind: PodTemplate, metadata: {{name: {}}}, template: {{{}}}}}",
        name, PodSpec(requests, more));
  }

  static std::string Request(std::string_view name, const Sets& sets,
                             std::string_view parameters = "",
                             std::string_view class_name = "hold.berth.dev") {
    std::string listed;
    for (const auto& [pod_template, count] : sets)
      listed += fmt::format("{{podTemplateRef: {{name: {}}}, count: {}}}, ", pod_template, count);
    return fmt::format(
        "\n---\n{{apiVersion: autoscaling.x-k8s.io/v1, kind: ProvisioningRequest, metadata: "
        "{{name: {}}}, spec: {{provisioningClassName: {}, podSets: [{}], parameters: {{{}}}}}}}",
        name, class_name, listed, parameters);
  }

  static std::string Consuming(std::string_view request,
                               std::string_view prefix = "autoscaling.x-k8s.io") {
    return fmt::format(
        "{0}/consume-provisioning-request: {1}, {0}/provisioning-class-name: hold.berth.dev",
        prefix, request);
  }

  // As a job's controller makes it: with the stock scheduler's name.
  static std::string Consumer(std::string_view name, const std::string& requests,
                              const std::string& annotations = Consuming("train"),
                              const std::string& spec = "") {
    return Pod(name, {.requests = requests,
                      .labels = "app: train",
                      .annotations = annotations,
                      .spec = spec,
                      .scheduler = "default-scheduler"});
  }

  std::string Said(std::string_view type, const std::string& request = "train") const {
    return Condition("provreq/" + request, type);
  }

  void Provision(const std::string& manifests, const std::string& request = "train") const {
    Apply(manifests);
    EXPECT_EVENTUALLY(Said("Provisioned", request), StartsWith("True"));
  }

  // Kueue adds the annotations to a plain pod as it lifts the gate.
  void AdmitAGatedPod() const {
    AddNode("n1", {.cpu = "2"});
    const std::string gate = "schedulingGates: [{name: kueue.x-k8s.io/admission}]";
    Apply(Consumer("plain", "cpu: 2", "", gate));
    Provision(Template("main", "cpu: 2", gate) + Request("train", {{"main", 1}}));
    Kubectl({"patch", "pod/plain", "--type=merge",
             fmt::format("--patch=metadata: {{annotations: {{{}}}}}\nspec: {{schedulingGates: []}}",
                         Consuming("train"))});
  }
};

TEST_F(Requests, AJobStaysSuspendedWhileRoomGathersAndThenAllItsPodsBindAheadOfARival) {
  FragmentTheCluster();
  Apply(fmt::format("{{apiVersion: batch/v1, kind: Job, metadata: {{name: train}}, spec: "
                    "{{suspend: true, parallelism: 2, template: {{{}}}}}}}",
                    PodSpec("cpu: 3")) +
        Template("main", "cpu: 3") + Request("train", {{"main", 2}}));
  const std::vector<std::string> nodes = AwaitGathering(2);
  EXPECT_EVENTUALLY(Said("Provisioned"), StartsWith("False Gathering: spec.podSets[0]"));
  EXPECT_THAT(Said("Accepted"), StartsWith("True"));

  EndThePodOn(nodes[0]);
  EXPECT_THAT(Said("Provisioned"), StartsWith("False"));
  EndThePodOn(nodes[1]);
  ASSERT_EVENTUALLY(Said("Provisioned"), StartsWith("True"));

  Kubectl({"patch", "job/train",
           fmt::format("--patch=spec: {{suspend: false, template: {{metadata: "
                       "{{annotations: {{{}}}}}}}}}",
                       Consuming("train"))});
  EXPECT_EVENTUALLY(Claimants("job-name=train"), "++");
  EXPECT_EVENTUALLY(OfEach("rsv", "{.status.phase}"), "Claimed");
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(Requests, EachOfSeveralShapesGetsItsOwnSlots) {
  FragmentTheCluster();
  Apply(Template("driver", "cpu: 2") + Template("worker", "cpu: 4") +
        Request("train", {{"driver", 1}, {"worker", 2}}));
  AwaitGathering(3);
  EXPECT_THAT(Said("Provisioned"), StartsWith("False"));
  Kubectl({"delete", "pod", "on-n1", "on-n2", "on-n3"});
  ASSERT_EVENTUALLY(Said("Provisioned"), StartsWith("True"));

  // The smallest comes first, when it could still take a slot of the others.
  Apply(Consumer("driver", "cpu: 2", Consuming("train", "cluster-autoscaler.kubernetes.io")) +
        Consumer("worker-0", "cpu: 4") + Consumer("worker-1", "cpu: 4"));
  EXPECT_EVENTUALLY(Claimants("app=train"), "+++");
  EXPECT_EVENTUALLY(OfEach("rsv", "{.status.phase} "), "Claimed Claimed ");
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(Requests, APodThatRequestsNothingSpendsOnlyItsOwnSlot) {
  AddNode("n1", {.cpu = "8"});
  Sets sets(7, {"worker", 1});
  sets.emplace_back("watcher", 1);
  Provision(Template("worker", "cpu: 1") + Template("watcher", "") + Request("train", sets));
  Apply(Consumer("watcher", ""));
  ASSERT_EVENTUALLY(Claimants("app=train"), "+");
  EXPECT_THAT(Get("pod/watcher", R"({.metadata.annotations.berth\.dev/claimed})"),
              HasSubstr("-7/"));
}

// Kueue deletes the request whether the workload is deleted, finishes, is preempted or is
// deactivated. That can be while room gathers, while it is held, or while pods run in part of it.
TEST_F(Requests, DeletingARequestFreesTheRoomThatItGathered) {
  FragmentTheCluster();
  Apply(Template("main", "cpu: 3") + Request("train", {{"main", 2}}));
  EndThePodOn(AwaitGathering(2)[0]);
  EXPECT_EQ(NodeOf("rival"), "");
  Kubectl({"delete", "provreq/train"});
  EXPECT_EVENTUALLY(Reservations(), "");
  ExpectTheRivalToGetTheRoom();
}

TEST_F(Requests, DeletingTheRequestOfARunningJobFreesOnlyIdleSlots) {
  AddNode("n1", {.cpu = "4"});
  Provision(Template("main", "cpu: 2") + Request("train", {{"main", 2}}));
  Apply(Consumer("first", "cpu: 2"));
  ASSERT_EVENTUALLY(Claimants("app=train"), "+");
  AddRival("cpu: 1");

  // Without its owner reference, only Berth can delete the Reservation.
  Kubectl({"patch", "rsv/" + std::string(Trim(Reservations())), "--type=merge",
           "--patch=metadata: {ownerReferences: null}"});
  Kubectl({"delete", "provreq/train"});
  EXPECT_EVENTUALLY(Reservations(), "");
  ExpectTheRivalToGetTheRoom();
  EXPECT_EQ(Get("pod/first", "{.spec.nodeName}{.metadata.deletionTimestamp}"), "n1");

  Apply(Consumer("replacement", "cpu: 1"));
  EXPECT_EVENTUALLY(NodeOf("replacement"), "n1");
  EXPECT_EQ(Claimants("app=train"), "+");
}

TEST_F(Requests, ItWaitsForItsTemplateAndAddsWhatAdmissionWill) {
  AddNode("n1", {.cpu = "3"});
  Apply(Request("train", {{"main", 2}}));
  EXPECT_EVENTUALLY(Said("Provisioned"), HasSubstr("there is no PodTemplate main"));
  Apply(R"({apiVersion: v1, kind: LimitRange, metadata: {name: defaults},
            spec: {limits: [{type: Container, defaultRequest: {cpu: 1}}]}})");
  const std::string sandboxed = "runtimeClassName: " + ns();
  Apply(Template("main", "", sandboxed));
  EXPECT_EVENTUALLY(Said("Provisioned"), HasSubstr("there is no RuntimeClass"));
  Provision(
      fmt::format("---\n{{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {{name: "
                  "{}}}, handler: kata, overhead: {{podFixed: {{cpu: 500m}}}}}}",
                  ns()));
  EXPECT_EQ(OfEach("rsv", "{.status.resources.cpu}"), "1500m");

  AddRival("cpu: 100m");
  Apply(Consumer("a", "", Consuming("train"), sandboxed) +
        Consumer("b", "", Consuming("train"), sandboxed));
  EXPECT_EVENTUALLY(Claimants("app=train"), "++");
  EXPECT_EQ(Said("Failed"), "");
}

TEST_F(Requests, ASuccessorOfTheSameNameGetsNothingFromTheOldRoom) {
  AddNode("n1", {.cpu = "2", .labels = {{"flavor", "old"}}});
  Provision(Template("main", "cpu: 2", "nodeSelector: {flavor: old}") +
            Request("train", {{"main", 1}}));
  const std::string old = Reservations();
  AddRival("cpu: 2");

  StopBerth();  // So that it finds the new request and the old room side by side.
  Kubectl({"delete", "provreq/train"});
  Apply(Template("main", "cpu: 2", "nodeSelector: {flavor: new}") +
        Request("train", {{"main", 1}}));
  RestartBerth();
  EXPECT_EVENTUALLY(Said("Provisioned"), StartsWith("False Unschedulable"));
  EXPECT_EVENTUALLY(Reservations(), Not(HasSubstr(old)));
  ExpectTheRivalToGetTheRoom();

  AddNode("n2", {.cpu = "2", .labels = {{"flavor", "new"}}});
  EXPECT_EVENTUALLY(Said("Provisioned"), StartsWith("True"));
  EXPECT_THAT(SlotNodes(), testing::ElementsAre("n2"));
}

TEST_F(Requests, AutoscalersAreAskedForNodesAndKeptFromThemAndBoundPodsCountOnce) {
  // Cluster Autoscaler would add no node for a pod with the consume annotation.
  const auto shields = [&] {
    return Kubectl({"get", "pods", "--namespace=berth-system", "--selector=berth.dev/shield",
                    "--output=jsonpath={.items[*].metadata.annotations}"});
  };
  Apply(Template("main", "cpu: 2") + Request("train", {{"main", 1}}));
  EXPECT_EVENTUALLY(ShieldPods(), "pending -\n");
  EXPECT_THAT(shields(), Not(HasSubstr("consume")));

  AddNode("n1", {.cpu = "4"});
  ASSERT_EVENTUALLY(Said("Provisioned"), StartsWith("True"));
  EXPECT_EVENTUALLY(ShieldPods(), "shield n1\n");
  EXPECT_THAT(shields(), AllOf(HasSubstr(R"(safe-to-evict":"false")"), Not(HasSubstr("consume"))));

  Apply(Consumer("first", "cpu: 2"));
  ASSERT_EVENTUALLY(Claimants("app=train"), "+");
  Provision(Request("rest", {{"main", 1}}), "rest");
}

TEST_F(Requests, AGatedPodClaimsItsSlotInANamespaceThatOptsIn) {
  Kubectl({"label", "namespace", ns(), "berth.dev/schedule=true"});
  // The API server's own cache of namespaces may lag.
  ASSERT_EVENTUALLY(Kubectl({"create", "--dry-run=server", "--filename=-",
                             "--output=jsonpath={.spec.schedulerName}"},
                            Consumer("probe", "", "")),
                    "berth");
  AdmitAGatedPod();
  EXPECT_EVENTUALLY(Claimants("app=train"), "+");
  EXPECT_EQ(Said("BookingExpired"), "");
}

TEST_F(Requests, ElsewhereAGatedPodDoesNotWaitBehindItsOwnShield) {
  AdmitAGatedPod();
  EXPECT_EVENTUALLY(NodeOf("plain"), "n1");
  EXPECT_THAT(Said("BookingExpired"), StartsWith("True OwnerNotScheduledByBerth"));
  EXPECT_EVENTUALLY(Events("provreq/train"), HasSubstr("OwnerNotScheduledByBerth: "));
  EXPECT_EQ(Reservations(), "");
}

TEST_F(Requests, ProvisionedOutlastsALostNodeAndAFailoverAndThenTheBookingExpires) {
  AddNode("n1");
  Provision(Template("main", "cpu: 2") + Request("train", {{"main", 1}}));
  const std::string version = Get("provreq/train", "{.metadata.resourceVersion}");
  KillBerth();
  Kubectl({"delete", "node", "n1"});
  Kubectl({"delete", "lease/berth", "--namespace=berth-system"});  // Or it takes 15 seconds.
  RestartBerth();
  EXPECT_EVENTUALLY(OfEach("rsv", "{.status.phase}"), "Pending");
  EXPECT_EQ(Get("provreq/train", "{.metadata.resourceVersion}"), version);

  // Its clock is that of the stored condition.
  Kubectl(
      {"patch", "provreq/train", "--subresource=status", "--type=json",
       fmt::format(R"(--patch=[{{op: test, path: /status/conditions/1/type, value: Provisioned}},
                           {{op: add, path: /status/conditions/1/lastTransitionTime, value: "{}"}}])",
                   api::FormatTime(Now() - std::chrono::minutes(30)))});
  EXPECT_EVENTUALLY(Said("BookingExpired"), StartsWith("True Unclaimed"));
  EXPECT_EVENTUALLY(Reservations(), "");
  EXPECT_THAT(Said("Provisioned"), StartsWith("True"));
}

TEST_F(Requests, ItGivesUpOnWhatIsInvalidOrOverdueAndLeavesOtherClassesAlone) {
  const Sets one = {{"main", 1}};
  Apply(Template("main", "cpu: 2") + Request("other", one, "", "check-capacity.example.com") +
        Request("invalid", one, "ValidUntilSeconds: soon") +
        Request("train", one, "ValidUntilSeconds: '2'"));
  EXPECT_EVENTUALLY(Said("Failed", "invalid"),
                    StartsWith("True InvalidSpec: spec.parameters[ValidUntilSeconds]"));
  EXPECT_EVENTUALLY(Said("Failed"), StartsWith("True TimedOut"));
  EXPECT_EVENTUALLY(Reservations(), "");
  EXPECT_EQ(Get("provreq/other", "{.status}"), "");

  Apply(Consumer("foreign", "",
                 "autoscaling.x-k8s.io/consume-provisioning-request: other, "
                 "autoscaling.x-k8s.io/provisioning-class-name: check-capacity.example.com"));
  EXPECT_EQ(Get("pod/foreign", "{.spec.schedulerName}"), "default-scheduler");
}

TEST_F(Requests, ItSaysWhyTheApiServerRefusesItsReservation) {
  AddNode("n1");
  Kubectl({"create", "quota", "none", "--hard=count/reservations.berth.dev=0"});
  // The quota controller may not have found the kind yet.
  Kubectl({"patch", "quota/none", "--subresource=status", "--type=merge",
           fmt::format("--patch=status: {{hard: {0}, used: {0}}}",
                       "{count/reservations.berth.dev: '0'}")});
  Apply(Template("main", "cpu: 2") + Request("train", {{"main", 1}}));
  EXPECT_EVENTUALLY(Said("Provisioned"),
                    AllOf(StartsWith("False ReservationRefused"), HasSubstr("exceeded quota")));
  Kubectl({"delete", "quota/none"});
  EXPECT_EVENTUALLY(Said("Provisioned"), StartsWith("True"));
}

}  // namespace
}  // namespace berth::e2e
