// The races with the stock scheduler that only the guard can win.

#include <regex>

#include "e2e/fixture/rival_fixture.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Guard : public RivalTest {
 protected:
  Guard() : RivalTest({.simulated_nodes = true, .processes = true}) {}

  void HoldForWeb(const std::string& spec) const {
    Apply(Reservation("web", "owners: [{selector: {matchLabels: {app: web}}}], " + spec));
    EXPECT_EVENTUALLY(Ready("web"), StartsWith("True"));
  }

  static std::string Owners(std::string_view stem, int count) {
    std::string pods;
    for (int i = 0; i < count; ++i) {
      pods += Pod(fmt::format("{}-{}", stem, i), {.requests = "cpu: 400m", .labels = "app: web"});
    }
    return pods;
  }

  int Metric(const std::string& series) const {
    const std::string metrics = berth().HttpGet("/metrics").value_or("");
    const size_t line = metrics.find("\n" + series + " ");
    return line == std::string::npos ? -1 : std::stoi(metrics.substr(line + series.size() + 2));
  }
  int Refusals() const {
    return Metric(R"(berth_guard_reviews_total{of="binding",result="refused"})");
  }

  // What the API server says to a scheduler that ignores shields.
  std::string TryToBind(const std::string& pod, bool through_the_pod) const {
    const std::string path = through_the_pod ? fmt::format("pods/{}/binding", pod) : "bindings";
    const Result<std::string> reply = cluster().kubectl()(
        {"create", fmt::format("--raw=/api/v1/namespaces/{}/{}?dryRun=All", ns(), path),
         "--filename=-"},
        fmt::format(R"({{"apiVersion": "v1", "kind": "Binding", "metadata": {{"name": "{}"}},
                        "target": {{"name": "a"}}}})",
                    pod));
    return reply ? "admitted" : reply.error().message;
  }

  std::string Rules() const {
    return Get("validatingwebhookconfiguration/berth",
               R"({.webhooks[?(@.name=="guard.berth.dev")].rules[*].resources})");
  }
};

TEST_F(Guard, ABindingToHeldRoomIsAConflictByEitherPath) {
  AddNode("a");
  HoldForWeb("resources: {cpu: 3}");
  Apply(Pod("large", {.requests = "cpu: 2", .scheduler = "blind"}) +
        Pod("small", {.requests = "cpu: 1", .scheduler = "blind"}));
  for (const bool through_the_pod : {true, false}) {
    EXPECT_EVENTUALLY(
        TryToBind("large", through_the_pod),
        testing::AllOf(HasSubstr("(Conflict)"), HasSubstr("held by Reservation " + ns())));
    EXPECT_EQ(TryToBind("small", through_the_pod), "admitted");
  }
}

TEST_F(Guard, TwoHundredClaimantsThatFinishOrAreForcedOutLeaveTheirRoomToThePool) {
  AddNode("a");
  HoldForWeb("resources: {cpu: 400m}, count: 10, reuse: Pool");
  const int refusals = Refusals();
  for (int round = 0; round < 20; ++round) {
    Apply(Owners(fmt::format("web-{}", round), 10));
    ASSERT_EVENTUALLY(NodesOf("app=web"), std::string(10, 'a'));
    // A fresh one, since those that were refused are in back-off.
    AddRival("cpu: 400m", fmt::format("rival-{}", round));
    if (round % 2 == 0) {
      Kubectl({"annotate", "pods", "--selector=app=web", "mockPod.netflix.com/runTime=0s"});
      Kubectl({"wait", "pods", "--selector=app=web", "--for=jsonpath={.status.phase}=Succeeded"});
    }
    Kubectl({"delete", "pods", "--selector=app=web", "--force", "--grace-period=0"});
    ASSERT_EQ(NodesOf("app=rival"), "") << "in round " << round;
  }
  EXPECT_EVENTUALLY(Get("rsv/web", "{.status.held} {.status.claimed}"), "10 0");
  EXPECT_EQ(NodesOf("app=rival"), "");
  EXPECT_GT(Refusals(), refusals) << "the stock scheduler never tried";
}

TEST_F(Guard, AShieldThatFailsOrIsForcedOutLeavesNoGap) {
  AddNode("a");
  HoldForWeb("resources: {cpu: 4}");
  for (const std::string how : {"failed", "forced"}) {
    const std::string shield = Kubectl(
        {"get", "pods", "--namespace=berth-system", "--selector=berth.dev/shield=shield",
         "--field-selector=spec.nodeName=a", "--output=jsonpath=pod/{.items[0].metadata.name}"});
    const auto uid = [&] {
      return cluster().kubectl().In("berth-system").Get(shield, "{.metadata.uid}");
    };
    const std::string before = uid().value();
    AddRival("cpu: 4", how);
    Kubectl(how == "failed" ? lab::Arguments{"patch", shield, "--namespace=berth-system",
                                             "--subresource=status",
                                             R"(--patch={"status": {"phase": "Failed"}})"}
                            : lab::Arguments{"delete", shield, "--namespace=berth-system",
                                             "--force", "--wait=false"});
    EXPECT_EVENTUALLY(uid().value_or(before), Not(before));
    EXPECT_EVENTUALLY(ShieldPods(), "shield a\n");
    EXPECT_EQ(NodesOf("app=rival"), "");
  }
}

TEST_F(Guard, AnOutageOfTheApiServerAmidAHundredHandoversGivesNoRoomAway) {
  for (char node = 'a'; node < 'k'; ++node) AddNode({node});
  HoldForWeb("resources: {cpu: 400m}, count: 100");
  for (int i = 0; i < 10; ++i) Apply(Rival(fmt::format("rival-{}", i), "cpu: 400m"));
  AddRival("cpu: 400m");

  Kubectl({"create", "--filename=-"}, Owners("web", 100));
  cluster().StopApiServer();
  EXPECT_EVENTUALLY(Metric("berth_leader"), 0) << "the outage outlasts the Lease";
  StartApiServer();

  EXPECT_EVENTUALLY(NodesOf("app=web").size(), 100U);
  EXPECT_EVENTUALLY(ShieldPods(), "");
  AddRival("cpu: 400m", "late");
  EXPECT_EQ(NodesOf("app=rival"), "");
}

TEST_F(Guard, WithoutTheShieldsPriorityClassOnlyTheOwnerIsBound) {
  AddNode("a");
  HoldForWeb("resources: {cpu: 4}");
  AddRival("cpu: 4");
  const std::string saved =
      std::regex_replace(Kubectl({"get", "priorityclass/berth-shield", "--output=yaml"}),
                         std::regex("  (resourceVersion|uid): .*\n"), "");
  Kubectl({"delete", "priorityclass/berth-shield"});
  Apply(Pod("web", {.requests = "cpu: 4", .labels = "app: web"}));
  EXPECT_EVENTUALLY(NodeOf("web"), "a");
  AddRival("cpu: 4", "late");
  EXPECT_EQ(NodesOf("app=rival"), "");
  Kubectl({"create", "--filename=-"}, saved);
}

TEST_F(Guard, WithBerthKilledStockPodsBindWhereNothingIsHeld) {
  ReviveBerth();
  AddNode("a");
  HoldForWeb("resources: {cpu: 4}");
  ASSERT_EVENTUALLY(Rules(), HasSubstr("pods/binding"));
  KillBerth();
  AddNode("b");
  Apply(Rival("first", "cpu: 4"));
  EXPECT_EVENTUALLY(NodeOf("first"), "b");
  AddRival("cpu: 4");
  ReviveBerth();
}

TEST_F(Guard, TheApiServerCallsItOnlyAroundAHoldAndApplyingTheManifestsAgainChangesNothing) {
  AddNode("a");
  ASSERT_EVENTUALLY(Rules(), "");
  Apply(Reservation("web", "resources: {cpu: 1}, owners: [{pod: web}]"));
  EXPECT_EVENTUALLY(Rules(), HasSubstr("pods/binding"));
  StopBerth();
  ASSERT_TRUE(lab::InstallBerth(cluster()));
  EXPECT_THAT(Rules(), HasSubstr("pods/binding"));
}

}  // namespace
}  // namespace berth::e2e
