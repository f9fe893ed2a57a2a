// What Berth asks of API servers while nothing happens.

#include "e2e/lab/paths.h"
#include "e2e/offload/fixture.h"

namespace berth::e2e {
namespace {

using testing::ElementsAre;
using testing::Key;
using testing::Not;
using testing::StartsWith;

constexpr std::string_view kIdleReservation = R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {name: idle}
spec: {resources: {cpu: 500m}, owners: [{pod: absent}]})";

class Idle : public OffloadTest {
 protected:
  void TearDown() override {
    home({"delete", "reservations,schedulerprofiles", "--all"});
    OffloadTest::TearDown();
  }

  // To both clusters, from the last call until the virtual node's Lease has been renewed so often.
  lab::AuditLog::Writes WritesOverRenewals(int renewals) const {
    const auto renewed_at = [&] {
      return home.In("kube-node-lease").Get("lease/" + node, "{.spec.renewTime}");
    };
    for (int i = 0; i < renewals; ++i) {
      const std::string last = renewed_at();
      EXPECT_EVENTUALLY(renewed_at(), Not(last));
    }
    lab::AuditLog::Writes writes = home_audit_log().TakeWrites().value();
    const lab::AuditLog::Writes abroad = provider_audit_log().TakeWrites().value();
    for (const auto& [resource, count] : abroad) writes[resource] += count;
    return writes;
  }
};

TEST_F(Idle, BerthWritesNothingButLeases) {
  Peer();
  RunPod("offloaded");
  home({"apply", "--filename", lab::SourcePath("config/samples/schedulerprofile.yaml")});
  home.Apply(kIdleReservation);
  home.Apply(Pod("too-large", "100"));
  ASSERT_EVENTUALLY(home.Condition("schedulerprofile/streaming", "Ready"), StartsWith("True"));
  ASSERT_EVENTUALLY(home.Condition("rsv/idle", "Ready"), StartsWith("True"));
  ASSERT_EVENTUALLY(home.In("berth-system").Get("pods", R"({..labels.berth\.dev/shield})"),
                    "shield");
  ASSERT_EVENTUALLY(home.Condition("pod/too-large", "PodScheduled"),
                    StartsWith("False Unschedulable"));
  ASSERT_EVENTUALLY(provider.Get("capacityshares", "{..verdict}"), "Accepted");

  const auto only_leases = ElementsAre(Key("leases"));
  ASSERT_EVENTUALLY(WritesOverRenewals(1), only_leases);
  // Enough for the slowest round of all, in which the provider checks on its offer.
  EXPECT_THAT(WritesOverRenewals(3), only_leases);
}

}  // namespace
}  // namespace berth::e2e
