// Reservations of devices, while a pod of the stock scheduler waits for one.

#include "base/file.h"
#include "e2e/fixture/device_fixture.h"
#include "e2e/fixture/windows.h"

namespace berth::e2e {
namespace {

using namespace std::chrono_literals;
using testing::AnyOf;
using testing::HasSubstr;
using testing::StartsWith;

class HeldDevices : public DeviceTest {
 protected:
  static constexpr std::string_view kTwoSlots =
      "count: 2, reuse: Pool, devices: [{deviceClassName: gpu}]";

  // Of node a's four devices, the stock scheduler gets the two that are not held.
  void FillTheRest() {
    ASSERT_EVENTUALLY(Shielded(), "a-0 a-1");
    Apply(StockGpuPod("stock-0") + StockGpuPod("stock-1"));
    ASSERT_EVENTUALLY(NodesOf("app=rival"), "aa");
    AddGpuRival();
  }

  void Hold(std::string_view more = "") {
    AddGpuNode("a", 4);
    Apply(Reservation("red",
                      fmt::format("{}, owners: [{{selector: {{matchLabels: {{team: red}}}}}}], {}",
                                  kTwoSlots, more)));
    ASSERT_EVENTUALLY(Ready("red"), StartsWith("True"));
    FillTheRest();
  }

  static std::string Owner(std::string_view name) { return GpuPod(name, {.labels = "team: red"}); }

  void ExpectOnAHeldDevice(const std::string& pod) const {
    ASSERT_EVENTUALLY(NodeOf(pod), "a");
    EXPECT_THAT(DeviceOf(pod), AnyOf("a-0", "a-1"));
    EXPECT_EQ(NodesOf("app=rival"), "aa");
  }

  void HandOver(int times) const {
    for (int i = 0; i < times && !HasFailure(); ++i) {
      const std::string owner = fmt::format("owner-{}", i);
      Apply(Owner(owner));
      ExpectOnAHeldDevice(owner);
      Kubectl({"delete", "pod", owner});
    }
    EXPECT_EVENTUALLY(Shielded(), "a-0 a-1");
    EXPECT_EQ(NodeOf("rival"), "");
  }

  // Has the API server refuse one kind of write. The ConfigMap only shows that the policy is on.
  void Bar(std::string_view rule) const {
    Apply(fmt::format(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: bar}}
spec:
  matchConstraints:
    resourceRules:
    - {{apiVersions: [v1], {}}}
    - {{apiVersions: [v1], apiGroups: [""], resources: [configmaps], resourceNames: [probe], operations: [CREATE]}}
  validations: [{{expression: "false", message: barred in {}.}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: bar}}
spec: {{policyName: bar, validationActions: [Deny]}})",
                      rule, ns()));
    ASSERT_EVENTUALLY(IsBarred(), true);
  }
  void LiftTheBar() const {
    Kubectl({"delete", "validatingadmissionpolicybinding/bar", "validatingadmissionpolicy/bar"});
    ASSERT_EVENTUALLY(IsBarred(), false);
  }
  bool IsBarred() const {
    return !cluster().kubectl()({"create", "configmap", "probe", "--dry-run=server"});
  }
};

TEST_F(HeldDevices, OwnersGetThemEveryTimeAndTheStockSchedulerGetsOnlyTheOthers) {
  Hold();
  HandOver(30);
}

TEST_F(HeldDevices, TheyAreFreeOnceTheReservationIsDeleted) {
  Hold();
  Kubectl({"delete", "rsv/red"});
  EXPECT_EVENTUALLY(NodeOf("rival"), "a");
  EXPECT_EVENTUALLY(Shielded(), "");
}

TEST_F(HeldDevices, ABookingKeepsThemUntilItsWindowAndThenHandsThemOver) {
  AddGpuNode("a", 4);
  Apply(Booking("red", WholeSecondsFromNow(15s), WholeSecondsFromNow(1h), kTwoSlots));
  ASSERT_EVENTUALLY(Condition("rsv/red", "Booked"), StartsWith("True"));
  FillTheRest();
  ASSERT_EVENTUALLY(Ready("red"), StartsWith("True"));
  HandOver(3);
}

TEST_F(HeldDevices, ABorrowerHasThemUntilAnOwnerComes) {
  Hold("lend: {graceSeconds: 1}");
  for (const char* name : {"borrower-0", "borrower-1"}) {
    Apply(GpuPod(name, {.annotations = "berth.dev/borrow: 'true'",
                        .spec = "terminationGracePeriodSeconds: 1"}));
    ExpectOnAHeldDevice(name);
  }
  Apply(Owner("owner"));
  ExpectOnAHeldDevice("owner");
  EXPECT_NE(Exists("pod/borrower-0"), Exists("pod/borrower-1"));
}

struct Step {
  const char* name;
  const char* barred;
};

class KilledInAHandover : public HeldDevices, public testing::WithParamInterface<Step> {};

TEST_P(KilledInAHandover, NoRivalGetsTheDeviceAndTheNextLeaderFinishes) {
  Hold();
  Bar(GetParam().barred);
  Apply(Owner("owner"));
  EXPECT_EVENTUALLY(WhyPending("owner") + ReadFile(berth().log()).value(),
                    HasSubstr("barred in " + ns() + "."));
  KillBerth();
  LiftTheBar();
  AddGpuRival("late");
  EXPECT_EQ(NodesOf("app=rival"), "aa");

  ReviveBerth();
  ExpectOnAHeldDevice("owner");
  Kubectl({"delete", "pod/owner"});
  EXPECT_EVENTUALLY(Shielded(), "a-0 a-1");
  EXPECT_EQ(NodesOf("app=rival"), "aa");
}

INSTANTIATE_TEST_SUITE_P(
    Before, KilledInAHandover,
    testing::Values(
        Step{"TheRelease",
             "apiGroups: [resource.k8s.io], resources: [resourceclaims], operations: [DELETE]"},
        Step{"TheAllocation",
             "apiGroups: [resource.k8s.io], resources: [resourceclaims/status], operations: "
             "[UPDATE]"},
        Step{"TheBinding", "apiGroups: [''], resources: [pods/binding], operations: [CREATE]"}),
    [](const auto& it) { return it.param.name; });

}  // namespace
}  // namespace berth::e2e
