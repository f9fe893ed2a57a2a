// The chart on a real kubelet: installing, taking over from kustomize, and uninstalling.

#include "base/file.h"
#include "e2e/fixture/tool.h"
#include "e2e/install/fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class WithHelm : public UninstalledTest {
 protected:
  void SetUp() override {
    RequireTool("helm", &helm_);
    if (!IsSkipped() && !HasFatalFailure()) UninstalledTest::SetUp();
  }

  lab::Output Helm(lab::Arguments arguments) const {
    arguments.insert(arguments.begin(), {helm_, "--namespace=" + Home()});
    return Execute(arguments);
  }

  // `verb` is install or upgrade.
  lab::Output Release(const std::string& verb, lab::Arguments flags) const {
    flags.insert(flags.begin(),
                 {verb, "berth", lab::SourcePath("charts/berth"), "--wait", "--timeout=2m",
                  "--set=image.repository=localhost/berth,image.tag=dev"});
    return Helm(flags);
  }

  static testing::AssertionResult Worked(const lab::Output& output) {
    if (output.exit_code == 0) return testing::AssertionSuccess();
    return testing::AssertionFailure() << output.out << output.err;
  }

 private:
  std::string helm_;
};

class HelmElsewhere : public WithHelm {
 protected:
  std::string Home() const override { return "holds"; }

  // So that Berth has a shield, a marker and a pending pod.
  void HoldInEveryWay() const {
    Apply(ReservationFor("web", ShareOfTheNode(55)));
    Kubectl({"wait", "rsv/web", "--for=condition=Ready", "--timeout=90s"});
    Apply(ReservationFor("huge", "1000"));
    Apply(Sleeper("busy", ShareOfTheNode(25)));
    EXPECT_EVENTUALLY(Get("pod/busy", "{.status.phase}"), "Running");
    Apply(fmt::format(R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {{name: next}}
spec: {{resources: {{cpu: {}}}, leadTime: 1h, owners: [{{pod: next}}]}})",
                      ShareOfTheNode(25)));
    EXPECT_EVENTUALLY(AtHome({"get", "pods", R"(--output=jsonpath={..labels.berth\.dev/shield})"}),
                      AllOf(HasSubstr("shield"), HasSubstr("marker"), HasSubstr("pending")));
  }

  // All but the CRDs, by name.
  std::vector<std::string> PartsOfBerth() const {
    const std::string everything = Everything();
    std::vector<std::string> parts;
    for (const std::string_view line : Split(everything, '\n')) {
      const std::string_view name = line.substr(line.find('/') + 1);
      if (line.starts_with("customresourcedefinition.") || line.starts_with("apiservice."))
        continue;
      if (name.find("berth") != std::string::npos || name.starts_with("liqo-"))
        parts.emplace_back(line);
    }
    return parts;
  }
};

TEST_F(HelmElsewhere, ItHoldsAndUninstallingLeavesOnlyUsersObjectsForTheNextInstall) {
  ASSERT_TRUE(Worked(Release("install", {"--create-namespace"})));
  ExpectThePriorityLevelsOfKubeScheduler();
  OfferTheClusterToItself();
  RunAPodAtThePeer();
  Kubectl({"label", "namespace", ns(), "berth.dev/offload-"});
  HoldInEveryWay();
  AddWaitingRival(ShareOfTheNode(55));
  EXPECT_THAT(Ask({"explain", "pod/rival", "-n", ns()}),
              AllOf(HasSubstr("held by " + ns() + "/web"), Not(HasSubstr("not running"))));
  EXPECT_EVENTUALLY(Ask({"history", "-n", ns()}), HasSubstr("rsv/web Held"));
  EXPECT_THAT(Release("upgrade", {"--set=offers.enabled=false"}).err,
              HasSubstr("the ResourceOffer self"));
  EXPECT_THAT(AtHome({"logs", "--selector=app.kubernetes.io/name=berth", "--tail=-1"}),
              Not(HasSubstr("is forbidden")));

  ASSERT_TRUE(Worked(Helm({"uninstall", "berth", "--timeout=2m"})))
      << AtHome({"logs", "job/berth-uninstall"});
  EXPECT_EVENTUALLY(PartsOfBerth(), testing::IsEmpty());
  EXPECT_EQ(AtHome({"get", "pods", "--output=name"}), "");
  EXPECT_EVENTUALLY(
      Kubectl({"get", "pods", "--all-namespaces", "--selector=berth.dev/origin", "--output=name"}),
      "");
  EXPECT_EQ(Get("rsv,offer", "{.items[*].metadata.name}{..finalizers}"), "huge next web self");
  EXPECT_EVENTUALLY(Get("pod/rival", "{.spec.nodeName}"), "real-node");

  Kubectl({"delete", "pod/rival", "pod/away", "rsv/huge", "rsv/next", "--force", "--grace-period=0",
           "--ignore-not-found"});
  Kubectl({"label", "crd/resourceoffers.sharing.liqo.io", "app.kubernetes.io/name-"});
  EXPECT_THAT(Release("install", {"--take-ownership"}).err, HasSubstr("is not Berth's"));
  Kubectl({"label", "crd/resourceoffers.sharing.liqo.io", "app.kubernetes.io/name=berth"});
  ASSERT_TRUE(Worked(Release("install", {})));
  EXPECT_EVENTUALLY(Shields(), Not(""));
  EXPECT_EVENTUALLY(Condition("rsv/web", "Ready"), StartsWith("True"));
  EXPECT_EVENTUALLY(Exists("node/liqo-self"), true);
}

class HelmTakingOver : public WithHelm {
 protected:
  // testdata/166cefe.json is config/default of that commit. BERTH_OLD_BINARY may name its program.
  // Otherwise today's stands in, and gets the roles that it has come to need.
  void InstallTheOldRelease() const {
    std::string image = "localhost/berth:dev";
    if (const char* binary = std::getenv("BERTH_OLD_BINARY")) {
      image = "localhost/berth:old";
      ASSERT_TRUE(
          Worked(Execute({lab::SourcePath("hack/image.sh"), binary, image, "/run/lab/old.tar"})));
      ASSERT_TRUE(Worked(Execute({"ctr", "--namespace=k8s.io", "images", "import",
                                  "--snapshotter=native", "/run/lab/old.tar"})));
    }
    constexpr std::string_view kImage = R"("image":"berth")";
    std::string manifests = ReadFile(lab::SourcePath("e2e/install/testdata/166cefe.json")).value();
    manifests.replace(manifests.find(kImage), kImage.size(), fmt::format(R"("image":"{}")", image));
    const Result<std::string> applied =
        lab::OutputOf({"kubectl", "apply", "--filename=-"}, manifests);
    ASSERT_TRUE(applied) << applied.error().message;
    for (const std::string role : {"journal", "plugins"}) {
      if (image.ends_with("old")) break;
      ASSERT_TRUE(Worked(Execute({"kubectl", "apply", "--filename",
                                  lab::SourcePath("config/default/rbac-" + role + ".yaml")})));
    }
    if (!image.ends_with("old")) {
      Apply(
          R"({apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: newer-kinds},
                rules: [{apiGroups: [berth.dev], resources: [reservationschedules], verbs: [list, watch]},
                        {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests], verbs: [list, watch]},
                        {apiGroups: [""], resources: [configmaps], resourceNames: [berth-held-devices], verbs: [list, watch]}]})");
      Kubectl({"create", "clusterrolebinding", "newer-kinds", "--clusterrole=newer-kinds",
               "--serviceaccount=berth-system:berth"});
    }
    AtHome({"rollout", "status", "deployment/berth", "--timeout=90s"});
  }

  // A lapse would change one of these for good: the waiting rival would have the room.
  std::string TheHold() const {
    return fmt::format(
        "{}, shield {}, rival on '{}'",
        Get("rsv/web",
            R"({.status.phase} {.status.conditions[?(@.type=="Ready")]['status', 'lastTransitionTime']})"),
        Shields(), Get("pod/rival", "{.spec.nodeName}"));
  }
};

TEST_F(HelmTakingOver, AHoldOf166cefeLastsThroughTheUpgradeTheTakeoverAndTheNextUpgrade) {
  ASSERT_NO_FATAL_FAILURE(InstallTheOldRelease());
  const std::string cpu = ShareOfTheNode(55);
  ASSERT_EVENTUALLY(lab::OutputOf({"kubectl", "apply", "--namespace=" + ns(), "--filename=-"},
                                  ReservationFor("web", cpu))
                        .has_value(),
                    true);
  Kubectl({"wait", "rsv/web", "--for=condition=Ready", "--timeout=90s"});
  AddWaitingRival(cpu);
  const std::string hold = TheHold();
  ASSERT_THAT(hold, StartsWith("Held True 2"));

  ASSERT_TRUE(Worked(Deploy()));
  ASSERT_TRUE(Worked(Release("install", {"--take-ownership", "--server-side=false"})));
  EXPECT_EQ(TheHold(), hold);

  const std::string replaced = Replicas();
  const std::string hooks = Get("validatingwebhookconfiguration/berth", "{..caBundle}");
  ASSERT_TRUE(Worked(Release("upgrade", {"--set=resources.requests.cpu=50m"})));
  ASSERT_EVENTUALLY(replaced.find(Leader()), std::string::npos);
  EXPECT_EQ(Get("validatingwebhookconfiguration/berth", "{..caBundle}"), hooks);
  EXPECT_EQ(TheHold(), hold);

  Apply(Sleeper("web", cpu));
  EXPECT_EVENTUALLY(Get("pod/web", "{.status.phase}"), "Running");
  EXPECT_EQ(Get("pod/rival", "{.spec.nodeName}"), "");
}

}  // namespace
}  // namespace berth::e2e
