// How `berth unpeer` ends a peering.

#include <csignal>

#include "base/file.h"
#include "e2e/offload/fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Unpeering : public OffloadTest {
 protected:
  std::string PoliciesAndRoles() const {
    const std::string kinds =
        "validatingadmissionpolicies,validatingadmissionpolicybindings,roles,rolebindings";
    return home.In("berth-system").Names(kinds) + provider.In("berth-system").Names(kinds);
  }
};

TEST_F(Unpeering, RightsEndAtOnceNothingIsLeftAndPeeringAgainAtOnceWorks) {
  const std::string before = PoliciesAndRoles();
  Peer();
  const Admin guest = Guest();
  const Admin author = Author();
  ASSERT_EQ(guest.Try({"get", "pods", "--output=name"}), "");
  ASSERT_TRUE(author.Can({"patch", "resourceoffers.sharing.liqo.io/" + id}));
  EXPECT_THAT(Berth({"uninstall", "--dry-run", "--context=west"}).out,
              AllOf(HasSubstr("ValidatingAdmissionPolicy " + twin_namespace + "-guest"),
                    HasSubstr("ValidatingAdmissionPolicyBinding berth-access-"),
                    HasSubstr("Namespace berth-access-"),
                    HasSubstr("Role berth-system/berth-store-home-on-" + id)));
  EXPECT_THAT(Berth({"uninstall", "--dry-run"}).out,
              HasSubstr("ValidatingAdmissionPolicy berth-peer-" + id + "-tokens"));

  EXPECT_EQ(Berth({"unpeer", "--consumer=home", "--provider=west", "--provider-id=" + id}).err, "");
  EXPECT_FALSE(guest.Can({"list", "pods"}));
  EXPECT_FALSE(author.Can({"patch", "resourceoffers.sharing.liqo.io/" + id}));
  EXPECT_EQ(PoliciesAndRoles(), before);

  Peer();
  EXPECT_FALSE(guest.Can({"list", "pods"}));
  RunPod("again");
}

TEST_F(Unpeering, ItWaitsForRunningPodsAndKeepsTheCredentialsUnlessToldNow) {
  Peer();
  RunPod("first");
  RunPod("second");
  KillBerth(home_site());  // The command is tested here, and not the drain.
  const lab::Output blind = Berth({"unpeer", "--consumer=gone", "--consumer-id=home",
                                   "--provider=west", "--provider-id=" + id});
  EXPECT_EQ(blind.exit_code, 1);
  EXPECT_THAT(blind.err, AllOf(HasSubstr("still run"), HasSubstr("--now")));

  const std::filesystem::path log = home_site().cluster->files() / ("unpeer-" + id);
  const auto start = [&](const std::string& flag) {
    const lab::Arguments command =
        BerthCommand({"unpeer", "--consumer=home", "--provider=west", "--provider-id=" + id, flag});
    return lab::Process::Start(command, log).value();
  };
  const auto unpeer = start("--timeout=1");
  ASSERT_EVENTUALLY(ReadFile(log).value_or(""), HasSubstr("2 pods still run on node " + node));
  home({"delete", "pod/first", "--force"});
  // It counts once a second, so its timeout has passed by now.
  ASSERT_EVENTUALLY(ReadFile(log).value_or(""), HasSubstr("1 pod still runs"));
  EXPECT_THAT(Berth({"peer", "--consumer=home", "--provider=west", "--provider-id=" + id}).err,
              HasSubstr("is still being drained"));
  unpeer->Signal(SIGTERM);
  EXPECT_EQ(unpeer->Wait(lab::kPatience), 128 + SIGTERM);
  EXPECT_THAT(Guest().Names("pods"), HasSubstr("second"));
  EXPECT_EQ(Placed("second"), "Running " + node);

  const auto hurried = start("--now");
  EXPECT_EVENTUALLY(offers.Get("offer/" + id, R"({.metadata.annotations.berth\.dev/drain})"),
                    "now");
  StartBerth(home_site());
  EXPECT_EQ(hurried->Wait(lab::kPatience), 0) << ReadFile(log).value_or("");
  EXPECT_EQ(home.Names("pods") + home.Names("node/" + node), "");
}

TEST_F(Unpeering, TheLastPodFinishesAndThenThePeeringEnds) {
  Peer();
  RunPod("app");
  const Admin guest = Guest();
  const std::filesystem::path log = home_site().cluster->files() / ("unpeer-" + id);
  const auto unpeer =
      lab::Process::Start(
          BerthCommand({"unpeer", "--consumer=home", "--provider=west", "--provider-id=" + id}),
          log)
          .value();
  ASSERT_EVENTUALLY(ReadFile(log).value_or(""), HasSubstr("1 pod still runs"));
  ASSERT_EVENTUALLY(home.Get("node/" + node, "{.spec.taints[*].key}"), HasSubstr("offer-ended"));
  EXPECT_EQ(Placed("app"), "Running " + node);

  provider({"annotate", TwinOf("app"), "mockPod.netflix.com/runTime=0s"});
  EXPECT_EQ(unpeer->Wait(lab::kPatience), 0) << ReadFile(log).value_or("");
  EXPECT_EQ(home.Names("node/" + node), "");
  EXPECT_FALSE(guest.Can({"list", "pods"}));
}

}  // namespace
}  // namespace berth::e2e
