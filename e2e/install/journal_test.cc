// Reading the journal of a leader that runs in a pod, and keeping it when pods go.

#include "api/time.h"
#include "e2e/install/fixture.h"

namespace berth::e2e {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// The sandbox has a /run of its own.
constexpr std::string_view kJournalVolume = R"(
apiVersion: v1
kind: PersistentVolume
metadata: {{name: {0}}}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {{storage: 1Gi}}
  claimRef: {{namespace: berth-system, name: {0}}}
  hostPath: {{path: /run/lab/{0}}})";

class DeployedJournal : public InstallTest {
 protected:
  // Both reports of the test's namespace, up to a time that has passed.
  std::string Reports(Time since, Time until) const {
    std::string both;
    for (const char* report : {"history", "usage"}) {
      both += Ask({report, "-n", ns(), "-o", "json", "--since=" + api::FormatMicroTime(since),
                   "--until=" + api::FormatMicroTime(until)});
    }
    return both;
  }

  // Returns the folder.
  std::filesystem::path AddVolume(const std::string& claim) const {
    std::filesystem::path folder = "/run/lab/" + claim;
    create_directory(folder);
    permissions(folder, std::filesystem::perms::all);
    Apply(fmt::format(kJournalVolume, claim));
    return folder;
  }

  // The flag for a kubeconfig of a new ServiceAccount, `auditor`.
  std::string AsAuditor(const lab::Scratch& folder) const {
    Kubectl({"create", "serviceaccount", "auditor"});
    const std::string token = Kubectl({"create", "token", "auditor"});
    const std::string admin = Kubectl({"config", "view", "--raw", "--minify"});
    std::string flag = "--kubeconfig=" + folder.Write("kubeconfig", admin).value().string();
    Execute({"kubectl", flag, "config", "set-credentials", "auditor", "--token=" + token});
    Execute({"kubectl", flag, "config", "set-context", "--current", "--user=auditor"});
    return flag;
  }
};

TEST_F(DeployedJournal, TheLeaderAnswersThoseWithTheReadersRole) {
  Apply(ReservationFor("room", "100m"));
  Apply(Sleeper("web", "10m"));
  const auto folder = lab::Scratch::Create().value();
  const std::string auditor = AsAuditor(*folder);
  EXPECT_THAT(Ask({"history", auditor}), HasSubstr("bind the Role berth-journal-reader"));

  AtHome({"create", "rolebinding", ns(), "--role=berth-journal-reader",
          "--serviceaccount=" + ns() + ":auditor"});
  EXPECT_EVENTUALLY(Ask({"history", "pod/web", "-n", ns(), auditor}),
                    HasSubstr("pod/web Placed: On real-node"));
  EXPECT_EVENTUALLY(Ask({"usage", "--by=reservation", "-o", "csv", auditor}),
                    HasSubstr(ns() + ",room,,cpu,core,"));
  AtHome({"delete", "rolebinding", ns()});
}

TEST_F(DeployedJournal, HistoryAndUsageOutliveAKilledLeaderAndARolloutOfBothReplicas) {
  const Time since = Now();
  Apply(ReservationFor("room", "100m"));
  ASSERT_EVENTUALLY(Ask({"history", "-n", ns()}), HasSubstr("rsv/room Held"));
  Apply(Sleeper("web", "10m"));
  ASSERT_EVENTUALLY(Ask({"history", "-n", ns()}), HasSubstr("pod/web Placed"));
  const Time until = Now();

  // The leader goes as soon as `until` is five seconds ago.
  const std::string later = "--since=" + api::FormatMicroTime(until + std::chrono::seconds(4));
  ASSERT_EVENTUALLY(Ask({"usage", "-n", ns(), later, "-o", "csv"}), HasSubstr(",cpu,core,"));
  const std::string before = Reports(since, until);
  ASSERT_THAT(before, testing::AllOf(HasSubstr("Placed"), HasSubstr("heldHours")));
  const std::string leader = Leader();
  const std::string container = AtHome({"get", "pod", leader, "--output=jsonpath={..containerID}"});
  ASSERT_EQ(Execute({"ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=KILL",
                     container.substr(container.rfind('/') + 1)})
                .exit_code,
            0);
  AtHome({"delete", "pod", leader, "--force", "--grace-period=0"});
  ASSERT_EVENTUALLY(Leader(), testing::Not(testing::AnyOf(leader, "")));
  EXPECT_EVENTUALLY(Reports(since, until), before);

  Apply(Sleeper("between", "10m"));
  ASSERT_EVENTUALLY(Get("pod/between", "{.spec.nodeName}"), "real-node");
  const std::string replaced = Replicas();
  AtHome({"rollout", "restart", "deployment/berth"});
  AtHome({"rollout", "status", "deployment/berth"});
  ASSERT_EVENTUALLY(replaced.find(Leader()), std::string::npos);
  EXPECT_EVENTUALLY(Reports(since, until), before);
  EXPECT_THAT(Ask({"history", "-n", ns()}), HasSubstr("pod/between Placed"));
}

TEST_F(DeployedJournal, ThePersistentOverlayTakesOverHistoryAndKeepsItWhenBothReplicasGo) {
  Apply(ReservationFor("room", "10m"));
  ASSERT_EVENTUALLY(Ask({"history", "-n", ns()}), HasSubstr("rsv/room Held"));
  const std::filesystem::path first = AddVolume("berth-journal") / "journal.db";
  const std::filesystem::path second = AddVolume("berth-journal-2") / "journal.db";
  const lab::Output deployed = Deploy("persistent-journal");
  ASSERT_EQ(deployed.exit_code, 0) << deployed.err;
  for (const std::filesystem::path& copy : {first, second}) {
    EXPECT_THAT(Ask({"history", "-n", ns(), "--journal", copy}), HasSubstr("rsv/room Held"));
  }

  AtHome({"delete", "pods", "--selector=app.kubernetes.io/name=berth"});
  AtHome({"rollout", "status", "deployment/berth", "deployment/berth-2"});
  Apply(Sleeper("after", "10m"));
  EXPECT_EVENTUALLY(Ask({"history", "-n", ns()}),
                    ContainsRegex("rsv/room Held.*Gap of .*pod/after Placed"));
  EXPECT_THAT(Condition("rsv/room", "Ready"), testing::StartsWith("True"));

  ASSERT_EQ(Deploy().exit_code, 0);
  AtHome({"delete", "deployment/berth-2", "--cascade=foreground"});
  AtHome({"delete", "pvc/berth-journal", "pvc/berth-journal-2", "--wait=false"});
  Kubectl({"delete", "pv/berth-journal", "pv/berth-journal-2", "--wait=false"});
}

}  // namespace
}  // namespace berth::e2e
