// explain, capacity, reserve and simulate on a live cluster.

#include "base/text.h"
#include "e2e/fixture/offer_fixture.h"
#include "e2e/fixture/scheduling_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

lab::Output RunBerth(const std::string& kubeconfig, lab::Arguments arguments,
                     std::string_view input = {}) {
  arguments.insert(arguments.begin(), lab::BerthBinary());
  arguments.push_back("--kubeconfig=" + kubeconfig);
  return lab::RunCommand(arguments, input).value();
}

// What a command printed, on one line. It must succeed, within 80 columns.
std::string Unwrapped(const lab::Output& output) {
  EXPECT_EQ(output.exit_code, 0) << output.err;
  std::vector<std::string> words;
  for (const std::string_view line : Split(output.out, '\n')) {
    EXPECT_LE(line.size(), 80) << line;
    for (const std::string_view word : Split(line, ' ')) {
      if (!word.empty()) words.emplace_back(word);
    }
  }
  return Join(words, " ");
}

class CommandsForPeople : public SchedulingTest {
 protected:
  CommandsForPeople() : SchedulingTest({.simulated_nodes = true, .processes = true}) {}

  lab::Output Call(lab::Arguments arguments, std::string_view input = {}) const {
    arguments.push_back("--namespace=" + ns());
    return RunBerth(cluster().kubeconfig(), std::move(arguments), input);
  }
  std::string Explain(const std::string& object) const {
    return Unwrapped(Call({"explain", object}));
  }

  static std::string Web(int replicas, std::string_view spec) {
    return fmt::format(R"(
apiVersion: apps/v1
kind: Deployment
metadata: {{name: web}}
spec:
  replicas: {}
  selector: {{matchLabels: {{app: web}}}}
  template:
    metadata: {{labels: {{app: web}}, annotations: {{kubernetes.io/egress-bandwidth: 100M}}}}
    spec: {{containers: [{{name: app, image: app, resources: {{requests: {{cpu: 1}}}}}}], {}}})",
                       replicas, spec);
  }
};

TEST_F(CommandsForPeople, ExplainAndCapacityShowWhoHoldsTheRoom) {
  AddNode("n1");
  Apply(Pod("small", {.requests = "cpu: 500m"}) +
        Reservation("launch", "resources: {cpu: 2}, owners: [{placeholder: web}]"));
  ASSERT_EVENTUALLY(Condition("rsv/launch", "Ready"), StartsWith("True"));
  Apply(Pod("big", {.requests = "cpu: 3"}) +
        Reservation("more", "resources: {cpu: 3}, owners: [{pod: none}]"));
  ASSERT_EVENTUALLY(WhyPending("big"), StartsWith("False Unschedulable"));
  ASSERT_EVENTUALLY(Condition("rsv/more", "Ready"), StartsWith("False Unschedulable"));

  const auto has_numbers =
      HasSubstr("wants 3 CPUs, 1.5 free, 2 held by " + ns() + "/launch until ");
  EXPECT_THAT(Explain("pod/big"),
              AllOf(StartsWith("Pod " + ns() + "/big fits on no node: too little cpu."),
                    has_numbers, HasSubstr("Lower the cpu request to 1500m")));
  EXPECT_THAT(Explain("rsv/more"),
              AllOf(HasSubstr("holds 0 of its 1 slot of 3 CPUs"), has_numbers));
  EXPECT_THAT(Explain("small"),
              AllOf(HasSubstr("is scheduled on n1"), HasSubstr("NodeResourcesFit")));
  EXPECT_THAT(Unwrapped(RunBerth(cluster().kubeconfig(), {"capacity"})),
              HasSubstr("n1 cpu ###+++++++++........ 0.5 2 1.5 4"));
  EXPECT_THAT(Unwrapped(Call({"capacity", "--placeholder=web"})),
              HasSubstr("n1 " + ns() + "/launch 1 cpu=2"));
}

TEST_F(CommandsForPeople, ExplainNoticesWhatNoNodeIsToBlameFor) {
  AddNode("n1");
  Apply(Pod("typo", {.scheduler = "brth"}) +
        Pod("gated", {.spec = "schedulingGates: [{name: quota}]"}) +
        Pod("lonely", {.labels = "pod-group.scheduling.sigs.k8s.io/name: g, "
                                 "pod-group.scheduling.sigs.k8s.io/min-available: '2'"}));
  EXPECT_THAT(Explain("pod/typo"),
              HasSubstr(R"("brth", which nobody serves: did you mean "berth"?)"));
  EXPECT_THAT(Explain("pod/gated"), HasSubstr("quota in its spec.schedulingGates"));
  EXPECT_THAT(Explain("pod/lonely"), HasSubstr("waiting for its gang g, which has 1 of 2 pods"));
  const lab::Output elsewhere = RunBerth(cluster().kubeconfig(), {"explain", "pod/typo"});
  EXPECT_EQ(elsewhere.exit_code, 1);
  EXPECT_THAT(elsewhere.err, HasSubstr("try -n " + ns()));
}

TEST_F(CommandsForPeople, ExplainSaysWhatBerthCannotAllocateAndKnowsGkesScheduler) {
  AddNode("n1");
  Apply(Pod("train", {.spec = "initContainers: [{name: init, image: app, resources: {limits: "
                              "{deviceclass.resource.kubernetes.io/gpu: 1}}}]"}) +
        Pod("packed", {.scheduler = "gke.io/optimize-utilization-scheduler"}));
  const auto says_why = HasSubstr("Berth cannot allocate it from DeviceClass gpu");
  EXPECT_EVENTUALLY(WhyPending("train"), says_why);
  EXPECT_THAT(Explain("pod/train"), says_why);
  EXPECT_THAT(Explain("pod/packed"), HasSubstr("fits on 1 of 1 node"));
}

TEST_F(CommandsForPeople, WithoutRightsToTheClusterExplainShowsConditionsAndEvents) {
  AddNode("n1");
  Apply(Pod("big", {.requests = "cpu: 9"}));
  Kubectl({"create", "rolebinding", "view", "--clusterrole=view",
           "--serviceaccount=" + ns() + ":default"});
  ASSERT_EVENTUALLY(Events("pod/big"), HasSubstr("FailedScheduling"));
  ASSERT_EVENTUALLY(WhyPending("big"), StartsWith("False"));
  const std::string token = cluster().ServiceAccountToken(ns(), "default").value();
  const auto kubeconfig =
      cluster().files().Write("viewer", cluster().KubeconfigWith(token)).value();
  EXPECT_THAT(Unwrapped(RunBerth(kubeconfig, {"explain", "pod/big", "--namespace=" + ns()})),
              AllOf(HasSubstr("fits on no node: too little cpu (1 node)"),
                    HasSubstr("You may not list"), HasSubstr("ago, FailedScheduling")));
}

TEST_F(CommandsForPeople, ReserveFollowsAWorkloadWhosePodsThenClaimTheSlots) {
  AddNode("hdd");
  AddNode("ssd", {.labels = {{"disk", "ssd"}}});
  Apply(Web(0, "nodeSelector: {disk: ssd}"));
  const lab::Output draft = Call({"reserve", "--for=deploy/web", "--dry-run", "--output=yaml"});
  EXPECT_THAT(draft.err, HasSubstr("the scheduler of deploy/web is default-scheduler"));
  Kubectl({"apply", "--dry-run=server", "--filename=-"}, draft.out);
  EXPECT_FALSE(Exists("rsv/web"));

  Apply(Web(0, "nodeSelector: {disk: ssd}, schedulerName: berth"));
  const lab::Output made = Call({"reserve", "--for=deploy/web", "--count=2", "--ttl=2h", "--wait"});
  EXPECT_THAT(Unwrapped(made) + made.err, testing::EndsWith("Every slot is held."));
  EXPECT_EQ(
      Get("rsv/web",
          R"({.spec.ttl} {.status.resources.berth\.dev/egress-bandwidth} {.status.slots[*].node})"),
      "2h 100M ssd ssd");
  EXPECT_THAT(Call({"reserve", "--for=deploy/web"}).err, HasSubstr("Give another --name"));
  const lab::Output late =
      Call({"reserve", "--for=deploy/web", "--name=more", "--count=3", "--wait", "--timeout=1"});
  EXPECT_EQ(late.exit_code, 1);
  EXPECT_THAT(late.err, HasSubstr("berth explain rsv/more"));
  // It is left in place, with slots that the pods could as well take.
  EXPECT_EVENTUALLY(Get("rsv/more", "{.status.slots[*].node}"), "ssd ssd");
  Kubectl({"delete", "rsv/more"});
  Kubectl({"scale", "deploy/web", "--replicas=2"});
  EXPECT_EVENTUALLY(Get("rsv/web", "{.status.claimed}"), "2");
}

TEST_F(CommandsForPeople, SimulateReadsTheLiveClusterAndChangesNothing) {
  AddNode("n1");
  Apply(Web(2, "schedulerName: berth") + Pod("hopeless", {.requests = "cpu: 9"}));
  ASSERT_EVENTUALLY(Get("deploy/web", "{.status.readyReplicas}"), "2");
  EXPECT_THAT(Unwrapped(Call({"simulate", "-f", "-"}, Web(4, "schedulerName: berth"))),
              StartsWith("4 of 4 pods would fit"));
  EXPECT_EQ(Call({"simulate", "-f", "-"}, Web(5, "schedulerName: berth")).exit_code, 1);
  EXPECT_EQ(Get("deploy/web", "{.spec.replicas}"), "2");
}

TEST_F(CommandsForPeople, SimulateKnowsOfAccountsAndOfSlotsThatWouldGiveWay) {
  AddNode("n1");
  Apply(
      "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: 2}}}" +
      Reservation("launch", "resources: {cpu: 2}, owners: [{pod: none}]"));
  ASSERT_EVENTUALLY(PhaseOf("rsv/launch"), "Held");
  const auto simulate = [&](const std::string& spec) {
    return Call({"simulate", "--filename=-"}, Pod("p", {.requests = "cpu: 10m", .spec = spec}));
  };
  EXPECT_THAT(Unwrapped(simulate("")),
              HasSubstr("Would lose slots - Reservation " + ns() + "/launch"));
  EXPECT_THAT(simulate("serviceAccountName: ci").out, HasSubstr("ServiceAccount"));
}

TEST_F(CommandsForPeople, ReserveAndExplainGoByWhatAdmissionMakesOfAPod) {
  AddNode("n1");
  Apply(fmt::format(R"(
{{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {{name: {0}}}, handler: kata,
  overhead: {{podFixed: {{cpu: 250m}}}}}}
---
{{apiVersion: v1, kind: LimitRange, metadata: {{name: sizes}},
  spec: {{limits: [{{type: Container, min: {{cpu: 500m}}, defaultRequest: {{memory: 1Gi}}}}]}}}}
---
{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: team}}, spec: {{hard: {{cpu: 8}}}}}})",
                    ns()));
  const std::string spec = "schedulerName: berth, runtimeClassName: " + ns();
  Apply(Web(0, spec));
  ASSERT_EVENTUALLY(Get("quota/team", "{.status.hard.cpu}"), "8");
  EXPECT_THAT(Call({"reserve", "--for=deploy/web", "--count=7", "--dry-run"}).err,
              HasSubstr("only 6 of these 7 pods"));
  const lab::Output made = Call({"reserve", "--for=deploy/web", "--count=2", "--wait"});
  EXPECT_EQ(made.err, "");
  EXPECT_EQ(Get("rsv/web", "{.status.resources.cpu} {.status.resources.memory}"), "1250m 1Gi");
  Kubectl({"scale", "deploy/web", "--replicas=2"});
  ASSERT_EVENTUALLY(Get("deploy/web", "{.status.readyReplicas}"), "2");
  EXPECT_EVENTUALLY(Get("rsv/web", "{.status.claimed}"), "2");

  Apply(Pod("big", {.requests = "cpu: 2", .spec = "runtimeClassName: " + ns()}));
  EXPECT_THAT(Explain("pod/big"), HasSubstr("Lower the cpu request to 1250m"));
  Apply(Pod("filler", {.requests = "cpu: 1"}));
  ASSERT_EVENTUALLY(NodeOf("filler"), "n1");
  EXPECT_THAT(Explain("pod/big"), testing::Not(HasSubstr("Lower")));

  // With the quota full the API server refuses a dry run, and the size is worked out here.
  Apply(Pod("last", {.requests = "cpu: 2"}));
  const lab::Output over = Call({"reserve", "--for=deploy/web", "--name=more", "--dry-run"});
  EXPECT_THAT(Unwrapped(over), HasSubstr("1.25 CPUs and 1Gi of memory"));
  EXPECT_THAT(over.err, HasSubstr("ResourceQuota team"));
  Kubectl({"patch", "limits/sizes", "--type=json",
           R"(--patch=[{"op": "add", "path": "/spec/limits/0/max", "value": {"cpu": "900m"}}])"});
  const lab::Output never = Call({"reserve", "--for=deploy/web", "--name=more"});
  EXPECT_EQ(never.exit_code, 1);
  EXPECT_THAT(never.err, HasSubstr("would refuse its pods"));
  Kubectl({"delete", "runtimeclass", ns()});
}

TEST_F(CommandsForPeople, WithBerthDownTheyShowTheRoomThatShieldsStillKeep) {
  AddNode("n1");
  Apply(Reservation("over", "resources: {cpu: 2}, owners: [{pod: none}]") +
        Reservation("gone", "resources: {cpu: 1}, owners: [{pod: none}]"));
  ASSERT_EVENTUALLY(Condition("rsv/over", "Ready"), StartsWith("True"));
  ASSERT_EVENTUALLY(Condition("rsv/gone", "Ready"), StartsWith("True"));
  EXPECT_EQ(RunBerth(cluster().kubeconfig(), {"capacity"}).err, "");

  StopBerth();
  Apply(R"(
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: berth},
 spec: {holderIdentity: tenant, renewTime: '2100-01-01T00:00:00.000000Z'}})");
  // The webhook is let fail, since a short ttl could as well run out before Berth has stopped.
  const auto set_failure_policy = [&](std::string_view policy) {
    Kubectl({"patch", "validatingwebhookconfiguration/berth",
             fmt::format(R"(--patch={{"webhooks": [{{"name": "validate.berth.dev", )"
                         R"("failurePolicy": "{}"}}]}})",
                         policy)});
  };
  set_failure_policy("Ignore");
  const lab::Arguments expire = {"patch", "rsv/over", "--type=merge",
                                 R"(--patch={"spec": {"ttl": "1s"}})"};
  EXPECT_EVENTUALLY(cluster().kubectl().In(ns())(expire).has_value(), true);
  Kubectl({"delete", "rsv/gone"});
  Apply(Reservation("unseen", "resources: {cpu: 500m}, owners: [{pod: none}]") +
        Pod("stock", {.requests = "cpu: 2", .scheduler = "default-scheduler"}));
  set_failure_policy("Fail");
  ASSERT_EVENTUALLY(WhyPending("stock"), StartsWith("False Unschedulable"));
  const lab::Output capacity = RunBerth(cluster().kubeconfig(), {"capacity"});
  EXPECT_THAT(Unwrapped(capacity), HasSubstr("n1 cpu +++++++++++++++..... 0 3 1 4"));
  EXPECT_THAT(capacity.err, HasSubstr("Berth is not running"));
  EXPECT_THAT(
      Explain("pod/stock"),
      AllOf(HasSubstr("fits on no node"), HasSubstr("Berth is not running"),
            HasSubstr("1 free, 2 held by " + ns() + "/over"), testing::Not(HasSubstr("Move pod"))));
  EXPECT_THAT(Explain("rsv/over"), HasSubstr("Berth is not running"));
}

TEST_F(CommandsForPeople, TheyFindBerthInAnotherNamespace) {
  AddNode("n1");
  Kubectl({"create", "rolebinding", "berth", "--clusterrole=cluster-admin",
           "--serviceaccount=berth-system:berth"});
  RestartBerth({"--namespace=" + ns(), "--shield-image=pause"});
  Apply(Reservation("launch", "resources: {cpu: 2}, owners: [{pod: none}]"));
  ASSERT_EVENTUALLY(Get("pods", "{.items[*].status.phase}"), "Running");
  const lab::Output capacity = RunBerth(cluster().kubeconfig(), {"capacity"});
  EXPECT_THAT(Unwrapped(capacity), HasSubstr(" 0 2 2 4"));
  EXPECT_EQ(capacity.err, "");
  StopBerth();
  EXPECT_THAT(Explain("rsv/launch"), HasSubstr("kubectl get pods -n " + ns()));
}

class OffersForPeople : public OfferTest {
 protected:
  OffersForPeople() : OfferTest({.peer_cluster = true, .processes = true}) {}

  std::string Show(const lab::Arguments& arguments) const {
    return Unwrapped(RunBerth(cluster().kubeconfig(), arguments));
  }
};

TEST_F(OffersForPeople, AnOfferIsExplainedAndItsNodeHasAPriceAndATimeLeft) {
  SetPolicy("maxPrices: {cpu: 2}");
  SetKubeconfig("west", PeerKubeconfig());
  Apply(Offer("west") + "---" + Offer("east", {.cpu_price = "3"}));
  ASSERT_EVENTUALLY(Condition("offer/west", "Ready"), StartsWith("True"));
  ASSERT_EVENTUALLY(Condition("offer/east", "Accepted"), StartsWith("False"));
  EXPECT_THAT(Show({"explain", "offer/west"}), HasSubstr("its node liqo-west is Ready"));
  EXPECT_THAT(Show({"explain", "offer/east"}),
              AllOf(HasSubstr("is refused. The price of cpu is 3"), HasSubstr("edit offerpolicy")));
  EXPECT_THAT(Show({"capacity"}),
              ContainsRegex("liqo-west .virtual; 1/core an hour; [0-9hms]+ left"));
}

TEST(Completion, BashCompletesCommandsFlagsAndTheirValues) {
  const auto complete = [](const std::string& words) {
    return lab::OutputOf(
               {"bash", "-c",
                R"(source <("$0" completion bash); COMP_WORDS=("$0" )" + words +
                    R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _berth; echo "${COMPREPLY[*]}")",
                lab::BerthBinary()})
        .value();
  };
  EXPECT_EQ(complete("ex"), "explain\n");
  EXPECT_EQ(complete("reserve --dr"), "--dry-run\n");
  EXPECT_EQ(complete("capacity -o ''"), "json yaml wide\n");
  EXPECT_EQ(complete("simulate -f ''"), "\n");
}

}  // namespace
}  // namespace berth::e2e
