// Berth in a namespace that kustomize's `namespace:` chose, and that others share.

#include "e2e/install/fixture.h"
#include "e2e/playground/site.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;

class KustomizedElsewhere : public UninstalledTest {
 protected:
  std::string Home() const override { return "platform"; }
};

TEST_F(KustomizedElsewhere, ItHoldsAndSharesAndUninstallingSparesTheNamespace) {
  EXPECT_THAT(
      Execute({lab::SourcePath("hack/deploy.sh"), "localhost/berth:dev", "default", "kube-system"})
          .err,
      HasSubstr("kube-system is not Berth's alone"));
  const lab::Output deployed = Deploy();
  ASSERT_EQ(deployed.exit_code, 0) << deployed.err;
  AtHome({"create", "configmap", "neighbour"});
  ExpectThePriorityLevelsOfKubeScheduler();
  Apply(ReservationFor("web", "10m"));
  Kubectl({"wait", "rsv/web", "--for=condition=Ready", "--timeout=90s"});
  EXPECT_THAT(Execute({lab::SourcePath("hack/deploy.sh"), "localhost/berth:dev"}).err,
              HasSubstr("Berth is installed in platform"));

  const auto consumer =
      lab::Site::Start({.control_plane = {.controller_manager = true,
                                          .sandbox_address = std::getenv("BERTH_SANDBOX_ADDRESS"),
                                          .name = "home"},
                        .berth = true});
  ASSERT_TRUE(consumer) << consumer.error().message;
  const auto run = [&](const std::string& command) {
    return Execute({"env",
                    fmt::format("KUBECONFIG={}:{}", (*consumer)->cluster->kubeconfig().string(),
                                std::getenv("KUBECONFIG")),
                    lab::BerthBinary(), command, "--consumer=home", "--provider=lab"});
  };
  const lab::Output peered = run("peer");
  EXPECT_THAT(peered.out, HasSubstr("node liqo-lab is Ready")) << peered.err;
  EXPECT_EQ(Kubectl({"get", "rolebindings", "--namespace=berth-home-on-lab",
                     R"(--output=jsonpath={..subjects[?(@.name=="berth")].namespace})"}),
            "platform");
  EXPECT_THAT(run("unpeer").out, HasSubstr("removed Secret home-on-lab"));

  EXPECT_EQ(Uninstall().exit_code, 0);
  EXPECT_EQ(AtHome({"get", "configmap/neighbour", "--output=name"}), "configmap/neighbour\n");
  EXPECT_EQ(Get("namespace/platform", "{.status.phase}"), "Active");
}

}  // namespace
}  // namespace berth::e2e
