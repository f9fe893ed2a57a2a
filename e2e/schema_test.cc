// What the CRDs accept and refuse, and what config/ installs.

#include "e2e/fixture/fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;

class Schema : public ClusterTest {
 protected:
  static std::string ReservationWith(std::string_view spec) {
    return fmt::format(R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {{name: launch}}
spec: {{{}}})",
                       spec);
  }
};

TEST_F(Schema, AcceptsEverySample) {
  EXPECT_THAT(Kubectl({"apply", "--dry-run=server", "-k", lab::SourcePath("config/samples")}),
              HasSubstr("reservation.berth.dev/launch created"));
}

TEST_F(Schema, TakesAnUnquotedFractionAndFillsInDefaults) {
  Apply(ReservationWith("resources: {cpu: 0.5}, owners: [{placeholder: web}]"));
  EXPECT_EVENTUALLY(Get("rsv/launch", "{.spec.resources.cpu} {.spec.count} {.status.reuse}"),
                    "0.5 1 Once");
}

TEST_F(Schema, TakesTheEmptyMapsThatTemplatesLeave) {
  Apply(ReservationWith("resources: {cpu: 1}, bandwidth: {}, owners: [{placeholder: web}]"));
  Apply(ReservationWith("resources: {}, bandwidth: {egress: 1M}, owners: [{placeholder: web}]"));
  EXPECT_EQ(Get("rsv/launch", "{.spec.resources} {.spec.bandwidth.egress}"), "{} 1M");
}

TEST_F(Schema, KnowsOffersByTheNameInTheManual) {
  EXPECT_THAT(Kubectl({"get", "offers", "--output=json"}), HasSubstr(R"("kind": "List")"));
}

TEST_F(Schema, SaysWhatIsWrongWithAReservation) {
  const std::string valid = "resources: {cpu: 1}, owners: [{placeholder: web}], ";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"owners: [{placeholder: web}]", "set resources, bandwidth, devices or like"},
      {"resources: {cpu: lots}, owners: [{placeholder: web}]", "spec.resources.cpu"},
      {"resources: {cpu: 1}, owners: [{placeholder: web, selector: {}}]", "exactly one of"},
      {"resources: {}, owners: [{placeholder: web}]", "must hold some resource or bandwidth"},
      {valid + "bandwidth: {egress: 10Mbps}", "must be bits per second"},
      {valid + "count: 1001", "spec.count"},
      {valid + "ttl: 2w", "must be a duration"},
      {valid + "ttl: 1h, expiresAt: '2099-01-01T00:00:00Z'", "not both"},
  };
  for (const auto& [spec, complaint] : cases) {
    EXPECT_THAT(RefusalToApply(ReservationWith(spec)), HasSubstr(complaint));
  }
}

TEST_F(Schema, LetsAReservationScaleButNeitherMoveNorChangeItsReuse) {
  const std::string valid = "resources: {cpu: 1}, owners: [{placeholder: web}], ";
  Apply(ReservationWith(valid));
  Kubectl({"scale", "rsv/launch", "--replicas=4"});
  EXPECT_EQ(Get("rsv/launch", "{.spec.count}"), "4");
  EXPECT_THAT(RefusalToApply(ReservationWith(valid + "reuse: Pool")),
              HasSubstr("reuse is immutable"));
  EXPECT_THAT(RefusalToApply(ReservationWith(valid + "placement: {nodeName: n1}")),
              HasSubstr("placement is immutable"));
}

}  // namespace
}  // namespace berth::e2e
