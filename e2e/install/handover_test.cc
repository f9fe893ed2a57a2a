// Handovers against a real kubelet, which fails a pod that comes before its shield has stopped.

#include "base/text.h"
#include "e2e/install/fixture.h"

namespace berth::e2e {
namespace {

class OnAFullNode : public InstallTest {};

TEST_F(OnAFullNode, ThirtyOwnersRunAndTheRivalStillWaits) {
  constexpr int kSlots = 30;
  constexpr int kBerthsMillicores = 200;
  const int64_t cores = ParseInteger(Get("node/real-node", "{.status.allocatable.cpu}")).value();
  const std::string cpu = fmt::format("{}m", (cores * 1000 - kBerthsMillicores) / kSlots);
  Apply(fmt::format(R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {{name: launch}}
spec: {{resources: {{cpu: {}}}, count: {}, owners: [{{placeholder: web}}]}})",
                    cpu, kSlots));
  Kubectl({"wait", "rsv/launch", "--for=condition=Ready", "--timeout=90s"});
  AddWaitingRival(cpu);

  for (int i = 0; i < kSlots; ++i)
    Apply(Sleeper(fmt::format("web-{}", i), cpu, "berth.dev/placeholder: web"));
  EXPECT_EVENTUALLY(
      std::ranges::count(
          Kubectl({"get", "pods", "--field-selector=status.phase=Running", "--output=name"}), '\n'),
      kSlots);
  EXPECT_EVENTUALLY(AtHome({"get", "pods", "--selector=berth.dev/shield", "--output=name"}), "");
  EXPECT_EQ(Get("rsv/launch", "{.status.phase}"), "Claimed");
  EXPECT_EQ(Get("pod/rival", "{.spec.nodeName}"), "");
  EXPECT_EQ(Kubectl({"get", "events", "--all-namespaces", "--field-selector=reason=OutOfcpu",
                     "--output=name"}),
            "");
  Kubectl({"delete", "pod/rival"});
  Kubectl({"delete", "pods", "--all", "--grace-period=1"});
}

TEST_F(OnAFullNode, APodThatNamesTheNodeIsRefusedByTheKubeletAndTheSlotStays) {
  const std::string cpu = ShareOfTheNode(60);
  Apply(ReservationFor("web", cpu));
  Kubectl({"wait", "rsv/web", "--for=condition=Ready", "--timeout=90s"});
  const std::string before = Shields();
  Apply(Sleeper("intruder", cpu) + "\n  nodeName: real-node");
  EXPECT_EVENTUALLY(Get("pod/intruder", "{.status.reason}"), "OutOfcpu");
  EXPECT_EQ(Get("rsv/web", "{.status.phase}"), "Held");
  EXPECT_EQ(Shields(), before);
}

}  // namespace
}  // namespace berth::e2e
