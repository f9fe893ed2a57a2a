// Placing pods by bandwidth, and tuning that with a SchedulerProfile.

#include "e2e/fixture/scheduling_fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Bandwidth : public SchedulingTest {
 protected:
  static std::string Sender(std::string_view name, std::string_view rate,
                            std::string scheduler = "berth") {
    return Pod(name, {.annotations = fmt::format("kubernetes.io/egress-bandwidth: {}", rate),
                      .scheduler = std::move(scheduler)});
  }

  static std::string Profile(std::string_view node_bandwidth) {
    return fmt::format(R"(
apiVersion: berth.dev/v1alpha1
kind: SchedulerProfile
metadata: {{name: mine}}
spec:
  pluginConfig: [{{name: NodeBandwidthFit, args: {{nodeBandwidth: {}}}}}])",
                       node_bandwidth);
  }
};

TEST_F(Bandwidth, PodsThatAskForMoreThanIsLeftGoElsewhereOrWait) {
  AddNode("a", {.annotations = {{"berth.dev/bandwidth", "1G"}}});
  Apply(Sender("first", "600M"));
  ASSERT_EVENTUALLY(NodeOf("first"), "a");

  AddNode("b");
  Apply(Sender("second", "600M"));
  ASSERT_EVENTUALLY(NodeOf("second"), "b");

  Apply(Sender("third", "600M"));
  ASSERT_EVENTUALLY(WhyPending("third"), AllOf(HasSubstr("2 Insufficient egress bandwidth"),
                                               HasSubstr("1 node(s) had the default bandwidth")));
  Kubectl({"delete", "pod/first"});
  EXPECT_EVENTUALLY(NodeOf("third"), "a");
}

TEST_F(Bandwidth, ABadProfileIsRefusedByNameAndAGoodOneTakesEffectLive) {
  EXPECT_THAT(RefusalToApply(Profile("fast")),
              HasSubstr(R"(spec.pluginConfig[0].args.nodeBandwidth: Invalid value: "fast")"));

  AddNode("a");
  Apply(Sender("web", "5G", "mine"));
  Apply(Profile("2G"));
  ASSERT_EVENTUALLY(WhyPending("web"), HasSubstr("default bandwidth of 2G"));
  Apply(Profile("10G"));
  EXPECT_EVENTUALLY(NodeOf("web"), "a");
  EXPECT_EVENTUALLY(Condition("schedulerprofile/mine", "Ready"), StartsWith("True"));
}

}  // namespace
}  // namespace berth::e2e
