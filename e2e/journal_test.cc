// The journal of a running Berth, as `berth history` and `berth usage` show it.

#include <sys/resource.h>

#include <algorithm>
#include <csignal>

#include "api/time.h"
#include "base/file.h"
#include "e2e/fixture/offer_fixture.h"
#include "e2e/fixture/scheduling_fixture.h"
#include "e2e/lab/paths.h"
#include "kube/http/base64.h"

namespace berth::e2e {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// Both streams of a command, on one line.
std::string BerthSays(lab::Arguments arguments) {
  arguments.insert(arguments.begin(), lab::BerthBinary());
  const lab::Output output = lab::RunCommand(arguments).value();
  std::string text = output.out + output.err;
  std::ranges::replace(text, '\n', ' ');
  const auto spaces = std::ranges::unique(text, [](char a, char b) { return a == ' ' && a == b; });
  text.erase(spaces.begin(), spaces.end());
  return text;
}

std::string JournalFlag(const lab::ControlPlane& cluster) {
  return "--journal=" + (cluster.files() / "journal.db").string();
}

class Journals : public SchedulingTest {
 protected:
  Journals() : SchedulingTest({.simulated_nodes = true, .processes = true}) {}

  std::string Ask(lab::Arguments arguments) const {
    arguments.insert(arguments.end(), {JournalFlag(cluster()), "--namespace=" + ns()});
    return BerthSays(std::move(arguments));
  }
};

TEST_F(Journals, HistoryTellsOfPlacementsRejectionsPreemptionsAndHolds) {
  AddNode("n1", {.cpu = "2"});
  Apply(Reservation("launch", "resources: {cpu: 1}, owners: [{pod: web}]"));
  ASSERT_EVENTUALLY(PhaseOf("rsv/launch"), "Held");
  Apply(Pod("batch", {.requests = "cpu: 1"}) + Pod("huge", {.requests = "cpu: 64"}) +
        Pod("web", {.requests = "cpu: 1"}));
  ASSERT_EVENTUALLY(NodeOf("batch") + NodeOf("web"), "n1n1");
  Apply(
      Pod("urgent", {.requests = "cpu: 2", .spec = "priorityClassName: system-cluster-critical"}));

  ASSERT_EVENTUALLY(Ask({"history", "pod/urgent"}), ContainsRegex("Preempting: .*Placed: On n1"));
  EXPECT_THAT(Ask({"history", "pod/web"}),
              ContainsRegex("Placed: On n1, in slot 0 of Reservation launch.*Preempted: By pod"));
  EXPECT_THAT(Ask({"history", "pod/huge"}), ContainsRegex("Rejected: .*Insufficient cpu"));
  EXPECT_THAT(Ask({"history", "rsv/launch"}),
              ContainsRegex("Created: Asks for 1 slot of cpu=1.*Held: .*Claimed"));
  EXPECT_THAT(Ask({"history", "node/n1", "-o", "json"}), HasSubstr(R"("event": "Preempted")"));
}

TEST_F(Journals, UsageCountsAPoolThatIsPartlyClaimed) {
  AddNode("n1", {.cpu = "4000"});
  Apply(Reservation("pool", "resources: {cpu: 3600}, reuse: Pool, owners: [{pod: web}]"));
  ASSERT_EVENTUALLY(PhaseOf("rsv/pool"), "Held");
  Apply(Pod("web", {.requests = "cpu: 900"}));
  ASSERT_EVENTUALLY(Ask({"history", "rsv/pool"}), HasSubstr("SlotClaimed"));

  // In one second, 3600 cores make a core-hour.
  const Time since = Now();
  EXPECT_EVENTUALLY(Ask({"usage", "-o", "csv", "--since=" + api::FormatMicroTime(since),
                         "--until=" + api::FormatMicroTime(since + std::chrono::seconds(1))}),
                    HasSubstr(ns() + ",,,cpu,core,1.000000,0.250000,0.750000,0.000000,0.000000"));
}

TEST_F(Journals, AfterAKillTheFileOpensWholeAndShowsTheGap) {
  RestartBerth({"--leader-elect=false"});  // So that no Lease has to run out.
  AddNode("n1");
  Apply(Pod("before"));
  ASSERT_EVENTUALLY(Ask({"history"}), HasSubstr("pod/before Placed"));
  std::string burst;
  for (int i = 0; i < 30; ++i) burst += Pod(fmt::format("burst-{}", i));
  Apply(burst);
  berth().process().Signal(SIGKILL);
  ASSERT_EQ(berth().process().Wait(lab::kPatience), 128 + SIGKILL);
  EXPECT_THAT(Ask({"history"}), HasSubstr("pod/before Placed"));

  RestartBerth();
  Apply(Pod("after"));
  EXPECT_EVENTUALLY(Ask({"history"}),
                    ContainsRegex("before Placed.*Gap of .*no replica is known.*after Placed"));
}

TEST_F(Journals, SchedulingGoesOnWithAFileThatIsNoJournal) {
  const std::filesystem::path file = cluster().files().Write("notes.txt", "my notes").value();
  RestartBerth({"--journal=" + file.string()});
  AddNode("n1");
  EXPECT_EVENTUALLY(berth().HttpGet("/metrics").value_or(""),
                    HasSubstr("\nberth_journal_failing 1"));
  Apply(Pod("web"));
  EXPECT_EVENTUALLY(NodeOf("web"), "n1");

  EXPECT_THAT(ReadFile(berth().log()).value(), HasSubstr("cannot write the journal"));
  EXPECT_THAT(BerthSays({"history", "--journal=" + file.string()}), HasSubstr("not a database"));
  EXPECT_EQ(ReadFile(file).value(), "my notes");
}

TEST_F(Journals, SchedulingGoesOnWhenTheFileReachesASizeLimit) {
  const std::filesystem::path file = cluster().files() / "limited.db";
  RestartBerth({"--journal=" + file.string()});
  AddNode("n1");
  Apply(Pod("before"));
  ASSERT_EVENTUALLY(BerthSays({"history", "--journal", file, "-n", ns()}), HasSubstr("Placed"));
  const rlim_t bytes = std::filesystem::file_size(file.string() + "-wal");
  const rlimit limit{bytes, bytes};
  ASSERT_EQ(prlimit(berth().process().pid(), RLIMIT_FSIZE, &limit, nullptr), 0);

  ASSERT_EVENTUALLY(ReadFile(berth().log()).value(), HasSubstr("cannot write the journal"));
  Apply(Pod("web"));
  EXPECT_EVENTUALLY(NodeOf("web"), "n1");
}

TEST_F(Journals, ANewReplicaIsReadyWithAllHistoryAndKeepsItWhenTheLeaderIsKilled) {
  AddNode("n1", {.cpu = "4000"});
  Apply(Reservation("pool", "resources: {cpu: 3600}, reuse: Pool, owners: [{pod: web}]"));
  ASSERT_EVENTUALLY(Ask({"history"}), HasSubstr("rsv/pool Held"));
  const std::string copy = "--journal=" + (cluster().files() / "standby.db").string();
  const auto standby = lab::Berth::Start(cluster(), {copy}).value();
  EXPECT_THAT(BerthSays({"history", copy, "-n", ns()}), HasSubstr("rsv/pool Held"));

  Apply(Pod("web", {.requests = "cpu: 900"}));
  ASSERT_EVENTUALLY(Ask({"history"}), HasSubstr("rsv/pool SlotClaimed"));
  const std::string claimed = api::FormatMicroTime(Now());
  ASSERT_EVENTUALLY(BerthSays({"usage", copy, "-n", ns(), "--since=" + claimed}), HasSubstr("cpu"));
  berth().process().Signal(SIGKILL);
  ASSERT_EQ(berth().process().Wait(lab::kPatience), 128 + SIGKILL);
  Kubectl({"delete", "lease/berth", "--namespace=berth-system"});  // So that it needn't run out.
  Apply(Pod("after"));
  EXPECT_EVENTUALLY(BerthSays({"history", copy, "-n", ns()}), HasSubstr("pod/after Placed"));

  const std::string until = "--until=" + claimed;
  for (const char* report : {"history", "usage"}) {
    EXPECT_EQ(BerthSays({report, copy, "-n", ns(), until, "-o", "json"}),
              Ask({report, until, "-o", "json"}));
  }
}

TEST_F(Journals, ALeaderWithAnEmptyJournalGetsTheHistoryThatAStandbyHas) {
  AddNode("n1");
  Apply(Pod("before"));
  ASSERT_EVENTUALLY(Ask({"history"}), HasSubstr("pod/before Placed"));
  const std::string empty = "--journal=" + (cluster().files() / "empty.db").string();
  RestartBerth({empty});
  Apply(Pod("after"));
  ASSERT_EVENTUALLY(NodeOf("after"), "n1");

  const auto standby = lab::Berth::Start(cluster()).value();
  const auto both = ContainsRegex("before Placed.*after Placed");
  EXPECT_EVENTUALLY(BerthSays({"history", empty, "-n", ns()}), both);
  EXPECT_EVENTUALLY(Ask({"history"}), both);

  // One that is told to stop hands over even its last second.
  Apply(Pod("last"));
  ASSERT_EVENTUALLY(NodeOf("last"), "n1");
  StopBerth();
  EXPECT_EVENTUALLY(Ask({"history"}), HasSubstr("pod/last Placed"));
}

TEST_F(Journals, TheLeaderAnswersOnlyWhoBringsTheKeyFromItsSecret) {
  const auto published = [&](const std::string& field) {
    const Result<std::string> value =
        cluster().kubectl()({"get", "secret/berth-journal", "--namespace=berth-system",
                             "--output=jsonpath={.data." + field + "}"});
    return value.and_then(kube::DecodeBase64).value_or("");
  };
  const auto ask = [&](const std::string& key, const char* path = "/report") {
    return lab::OutputOf({"curl", "--silent", "--noproxy", "*", "--insecure", "--data", "@-",
                          "https://127.0.0.1:" + published("port") + path},
                         fmt::format(R"({{"key": "{}"}})", key))
        .value_or("");
  };
  ASSERT_EVENTUALLY(ask(published("key")), HasSubstr(R"("entries")"));
  for (const std::string& key : {std::string(), std::string(64, '0')}) {
    EXPECT_THAT(ask(key), HasSubstr("the key is wrong"));
    EXPECT_THAT(ask(key, "/copy"), HasSubstr("the key is wrong"));
  }
  EXPECT_THAT(ask(published("key"), "/copy"), HasSubstr("the key is wrong"));
  EXPECT_THAT(BerthSays({"history", "--kubeconfig=" + cluster().kubeconfig().string()}),
              ContainsRegex("outside the cluster.*--journal .*journal.db"));
}

class OfferJournals : public OfferTest {
 protected:
  OfferJournals() : OfferTest({.processes = true}) {}
};

TEST_F(OfferJournals, HistoryFollowsAnOfferFromItsArrivalToItsDeletion) {
  Apply(Offer("east"));
  ASSERT_EVENTUALLY(Condition("offer/east", "Accepted"), testing::StartsWith("True"));
  Apply(Offer("east", {.cpu_price = "2"}));
  Kubectl({"delete", "offer/east"});
  EXPECT_EVENTUALLY(BerthSays({"history", "offer/east", "-n", ns(), JournalFlag(cluster())}),
                    ContainsRegex("Offered: .*at cpu=1.*Accepted.*Repriced: .*at cpu=2.*Deleted"));
}

}  // namespace
}  // namespace berth::e2e
