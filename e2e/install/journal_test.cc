// Reading the journal of a leader that runs in a pod, and keeping it on a volume.

#include "e2e/install/fixture.h"

namespace berth::e2e {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// The sandbox has a /run of its own.
constexpr const char* kJournalFolder = "/run/lab/journal";
constexpr std::string_view kJournalVolume = R"(
apiVersion: v1
kind: PersistentVolume
metadata: {{name: journal}}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {{storage: 1Gi}}
  claimRef: {{namespace: berth-system, name: berth-journal}}
  hostPath: {{path: {}}})";

class DeployedJournal : public InstallTest {
 protected:
  static std::string Ask(lab::Arguments arguments) {
    arguments.insert(arguments.begin(), lab::BerthBinary());
    const lab::Output output = Execute(arguments);
    return output.out + output.err;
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

TEST_F(DeployedJournal, ThePersistentOverlayKeepsHistoryAndShieldsThroughARestart) {
  std::filesystem::create_directory(kJournalFolder);
  std::filesystem::permissions(kJournalFolder, std::filesystem::perms::all);
  Apply(fmt::format(kJournalVolume, kJournalFolder));
  const lab::Output deployed = Deploy("persistent-journal");
  ASSERT_EQ(deployed.exit_code, 0) << deployed.err;
  Apply(ReservationFor("room", "10m"));
  ASSERT_EVENTUALLY(Condition("rsv/room", "Ready"), testing::StartsWith("True"));
  ASSERT_EVENTUALLY(Ask({"history", "-n", ns()}), HasSubstr("rsv/room Held"));

  AtHome({"rollout", "restart", "deployment/berth"});
  AtHome({"rollout", "status", "deployment/berth"});
  Apply(Sleeper("after", "10m"));
  EXPECT_EVENTUALLY(Ask({"history", "-n", ns()}),
                    ContainsRegex("rsv/room Held.*Gap of .*pod/after Placed"));
  EXPECT_THAT(Condition("rsv/room", "Ready"), testing::StartsWith("True"));

  ASSERT_EQ(Deploy().exit_code, 0);
  AtHome({"delete", "pvc/berth-journal", "--wait=false"});
  Kubectl({"delete", "pv/journal", "--wait=false"});
}

}  // namespace
}  // namespace berth::e2e
