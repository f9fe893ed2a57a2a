// calendar, reserve --firm and explain on a live cluster that has bookings.

#include <csignal>

#include "base/text.h"
#include "e2e/fixture/scheduling_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class CalendarCommands : public SchedulingTest {
 protected:
  CalendarCommands() : SchedulingTest({.simulated_nodes = true, .processes = true}) {}

  // The fixture cleans only the test's own namespace, and a firm Reservation would book the nodes
  // of later tests.
  void TearDown() override {
    if (!IsSkipped())
      Kubectl({"delete", "rsv/secret", "--namespace=default", "--ignore-not-found"});
    SchedulingTest::TearDown();
  }

  lab::Arguments Command(lab::Arguments arguments) const {
    arguments.insert(arguments.begin(), {"/usr/bin/env", "TZ=UTC", lab::BerthBinary()});
    arguments.push_back("--kubeconfig=" + cluster().kubeconfig().string());
    return arguments;
  }

  // "EXIT_CODE OUTPUT ERRORS", on one line.
  static std::string Outcome(const lab::Arguments& command) {
    const lab::Output output = lab::RunCommand(command).value();
    std::string text = fmt::format("{} {}{}", output.exit_code, output.out, output.err);
    std::ranges::replace(text, '\n', ' ');
    text.erase(
        std::ranges::unique(text, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
        text.end());
    return text;
  }

  std::string Call(lab::Arguments arguments) const {
    arguments.push_back("--namespace=" + ns());
    return Outcome(Command(std::move(arguments)));
  }

  std::string Book(const std::string& name, const std::string& start,
                   const std::string& more = "--pool") const {
    return Call({"reserve", "--name=" + name, "--resources=cpu=4", "--firm", "--start", start,
                 "--for", "12h", more});
  }
};

TEST_F(CalendarCommands, ReserveBooksOrLeavesNothingAndNamesTheEarliestStart) {
  AddNode("a");
  EXPECT_THAT(Book("first", "2099-01-05T08:00"),
              AllOf(StartsWith("0 Reservation " + ns() + "/first is booked"),
                    HasSubstr("from 2099-01-05 08:00 to 2099-01-05 20:00, on a. Berth evicts")));
  EXPECT_THAT(Book("second", "2099-01-05T14:00"), AllOf(StartsWith("1 error: not booked (NoRoom)"),
                                                        HasSubstr("--start 2099-01-05T20:00:00Z")));
  EXPECT_FALSE(Exists("rsv/second"));
  EXPECT_THAT(Book("first", "2099-02-01"), HasSubstr("exists"));
  EXPECT_TRUE(Exists("rsv/first")) << "it deletes only what it made";
  EXPECT_THAT(Book("second", "2099-01-05T20:00:00Z"), StartsWith("0 "));

  EXPECT_THAT(Book("today", "earliest", "--wait"),
              AllOf(StartsWith("0 "), HasSubstr("Every slot is held")));
  EXPECT_THAT(Book("next", "earliest", "--lend-grace=5"), StartsWith("0 "));
  EXPECT_EQ(Get("rsv/next", "{.status.booking.startAt} {.spec.lend.graceSeconds}"),
            Get("rsv/today", "{.status.booking.expiresAt} 5"));
  EXPECT_THAT(
      Call({"calendar", "--from=2099-01-05", "--for=2d"}),
      ContainsRegex("^0 4 CPUs, from Mon 2099-01-05.*/first 4 #+ .*/second 4 #+ In all 4 "));
}

TEST_F(CalendarCommands, ReserveLeavesNothingIfItIsInterruptedOrGetsNoAnswer) {
  AddNode("a");
  Apply(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-answers}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [berth.dev], apiVersions: ["*"], operations: [UPDATE], resources: [reservations/status], resourceNames: [unheard]}
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [unheard]}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-answers}
spec: {policyName: no-answers, validationActions: [Deny]})");
  EXPECT_EVENTUALLY(
      cluster().kubectl()({"create", "configmap", "unheard", "--dry-run=server"}).has_value(),
      false);
  EXPECT_THAT(Book("unheard", "now", "--timeout=1"),
              StartsWith("1 error: after 1s, Berth has not answered"));
  EXPECT_FALSE(Exists("rsv/unheard"));

  const auto waiting =
      lab::Process::Start(
          Command({"reserve", "-n", ns(), "--name=unheard", "--resources=cpu=1", "--firm"}),
          cluster().files() / "reserve.log")
          .value();
  EXPECT_EVENTUALLY(Exists("rsv/unheard"), true);
  waiting->Signal(SIGINT);
  EXPECT_EQ(waiting->Wait(std::chrono::seconds(30)), 1);
  EXPECT_FALSE(Exists("rsv/unheard"));
  Kubectl({"delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", "no-answers"});
}

TEST_F(CalendarCommands, APodThatBookedRoomKeepsOutIsToldHowToGetIn) {
  AddNode("a");
  ASSERT_THAT(Book("train", "2099-01-05T08:00", "--lend"), StartsWith("0 "));
  Apply(Pod("web", {.requests = "cpu: 3"}));
  ASSERT_EVENTUALLY(WhyPending("web"), StartsWith("False Unschedulable"));
  EXPECT_THAT(
      Call({"explain", "pod/web"}),
      AllOf(HasSubstr("4 booked by " + ns() + "/train from 2099-01-05 08:00"),
            HasSubstr("Set activeDeadlineSeconds to at most"), HasSubstr("berth.dev/borrow")));

  Apply(Pod("batch", {.requests = "cpu: 3", .annotations = "berth.dev/borrow: 'true'"}));
  ASSERT_EVENTUALLY(Get("rsv/train", "{.status.lent.cpu}"), "3");
  EXPECT_THAT(Call({"explain", "pod/batch"}),
              HasSubstr("borrows the idle room of Reservation " + ns() + "/train"));
  EXPECT_THAT(Call({"explain", "rsv/train"}),
              AllOf(HasSubstr("has booked 1 slot of 4 CPUs from 2099-01-05 08:00"),
                    HasSubstr("Borrowers use 3 CPUs")));
  EXPECT_THAT(Outcome(Command({"capacity"})),
              ContainsRegex("USED LENT HELD BOOKED FREE TOTAL a cpu [^ ]+ 3 3 0 1 0 4"));
}

TEST_F(CalendarCommands, AnOwnerThatWaitsForABorrowerIsToldSo) {
  AddNode("a");
  Apply(Reservation(
      "pool", "resources: {cpu: 4}, owners: [{pod: web}], reuse: Pool, lend: {graceSeconds: 600}"));
  ASSERT_EVENTUALLY(Get("rsv/pool", "{.status.phase}"), "Held");
  Apply(Pod("batch", {.requests = "cpu: 3",
                      .annotations = "berth.dev/borrow: 'true', mockPod.netflix.com/killTime: 1h",
                      .spec = "terminationGracePeriodSeconds: 600"}));
  ASSERT_EVENTUALLY(PhaseOf("pod/batch"), "Running");
  Apply(Pod("web", {.requests = "cpu: 3"}));
  EXPECT_EVENTUALLY(Call({"explain", "pod/web"}),
                    HasSubstr("waits for a pod that borrowed that room"));
  Kubectl({"delete", "pod/batch", "--force"});
  EXPECT_EVENTUALLY(NodeOf("web"), "a");
}

TEST_F(CalendarCommands, ATenantSeesOnlyItsOwnNamespace) {
  AddNode("a");
  Kubectl({"create", "--namespace=default", "--filename=-"},
          Reservation("secret",
                      "resources: {cpu: 3}, owners: [{pod: x}], firm: true, lend: {}, startAt: "
                      "'2099-01-05T08:00:00Z'"));
  ASSERT_EVENTUALLY(Kubectl({"get", "rsv/secret", "--namespace=default",
                             "--output=jsonpath={.status.booking.nodes[0]}"}),
                    "a");
  Apply(
      Reservation(
          "mine",
          "resources: {cpu: 2}, owners: [{pod: x}], firm: true, startAt: '2099-01-05T08:00:00Z'") +
      Pod("web", {.requests = "cpu: 2"}) +
      Pod("batch", {.requests = "cpu: 2", .annotations = "berth.dev/borrow: 'true'"}));
  ASSERT_EVENTUALLY(Condition("rsv/mine", "Booked"), StartsWith("False"));
  ASSERT_EVENTUALLY(WhyPending("web"), StartsWith("False Unschedulable"));
  ASSERT_EVENTUALLY(NodeOf("batch"), "a");

  for (const std::string role : {"view", "berth-reservation-editor"}) {
    Kubectl({"create", "rolebinding", role, "--clusterrole=" + role,
             "--serviceaccount=" + ns() + ":default"});
  }
  const std::string token = cluster().ServiceAccountToken(ns(), "default").value();
  const std::string own =
      cluster().files().Write("tenant", cluster().KubeconfigWith(token)).value();
  lab::OutputOf({lab::KubernetesAssets().value() / "kubectl", "config", "set-context", "--current",
                 "--namespace=" + ns(), "--kubeconfig=" + own})
      .value();
  const auto as_tenant = [&](const std::string& command, const std::string& argument) {
    std::string said = Outcome({lab::BerthBinary(), command, argument, "--kubeconfig=" + own});
    EXPECT_THAT(said, Not(HasSubstr("secret")));
    return said;
  };
  EXPECT_THAT(as_tenant("calendar", "--from=2099-01-05"),
              AllOf(ContainsRegex("^0 .*/mine 2 x+ "), HasSubstr("only namespace " + ns())));
  EXPECT_THAT(as_tenant("calendar", "-A"), StartsWith("1 "));
  EXPECT_THAT(as_tenant("explain", "pod/web"), HasSubstr("A pod may use booked room if"));
  EXPECT_THAT(as_tenant("explain", "pod/batch"),
              HasSubstr("borrows the idle room of a Reservation"));
  EXPECT_THAT(as_tenant("explain", "rsv/mine"),
              AllOf(HasSubstr("is not booked"), HasSubstr("NoRoom: ")));
}

}  // namespace
}  // namespace berth::e2e
