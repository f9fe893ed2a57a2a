#include "api/codec/reservation.h"

#include <gmock/gmock.h>

#include "api/codec/testing.h"

namespace berth::codec {
namespace {

using testing::HasSubstr;

std::string ErrorsIn(std::string_view spec) {
  return ToString(DecodeYaml<api::Reservation>(fmt::format("spec: {{{}}}", spec)).errors);
}

TEST(ReservationCodec, AnUnquotedFractionOfACoreIsExact) {
  EXPECT_EQ(DecodeYaml<api::Reservation>("spec: {resources: {cpu: 0.1}}").spec.size["cpu"], 100);
}

TEST(ReservationCodec, EachErrorNamesItsFieldAndCause) {
  const std::string good = "resources: {cpu: 1}, owners: [{placeholder: a}]";
  EXPECT_EQ(ErrorsIn(good), "");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {good + ", cuont: 2", R"(spec.cuont: Unknown field: did you mean "count"?)"},
      {good + ", count: 1001", "spec.count: Invalid value: 1001: must be from 0 to 1000"},
      {good + ", reuse: pool", R"(spec.reuse: Unsupported value: "pool": did you mean "Pool"?)"},
      {good + ", ttl: 1w", R"(spec.ttl: Invalid value: "1w": must be a duration)"},
      {good + ", ttl: 1h, expiresAt: '2027-01-01T00:00:00Z'", "must not be set beside expiresAt"},
      {good + ", bandwidth: {egress: 10MB}", "spec.bandwidth.egress: Invalid value"},
      {good + ", placement: {nodeSelector: {a: true}}", "nodeSelector.a: Invalid value: true"},
      {good + ", placement: {spreadBy: a, packBy: b}", "must not be set beside spreadBy"},
      {good + ", preemptionPolicy: PreemptLowerPriority", "spec.priorityClassName: Required value"},
      {good + ", startAt: '2027-01-02T00:00:00Z', expiresAt: '2027-01-01T00:00:00Z'",
       "must be after startAt"},
      {good + ", leadTime: -1h", "must not be negative"},
      {good + ", replaces: {name: a, uid: b}",
       "spec.replaces: Forbidden: needs placement.nodeName"},
      {"resources: {hugepages-2Mi: 1Gi}", "huge pages need cpu or memory"},
      {"resources: {cpus: 1}",
       R"(spec.resources.cpus: Invalid resource name: did you mean "cpu"?)"},
      {"resources: {a.b/gpu: 0.5}", "spec.resources[a.b/gpu]: Invalid value: 0.5: must be a whole"},
      {"resources: {cpu: -1}", "must not be negative"},
      {"resources: {cpu: 0}", "spec.resources: Required value"},
      {"owners: [{controller: {kind: job, name: a}}]", "must be written as in a manifest"},
      {"resources: {gpu: 1}", "as in nvidia.com/gpu"},
      {"owners: [{}]", "spec.owners[0]: Invalid value: {}: must have exactly one of"},
      {"owners: [{controller: {kind: Job}}]", "spec.owners[0].controller.name: Required value"},
  };
  for (const auto& [spec, error] : cases) EXPECT_THAT(ErrorsIn(spec), HasSubstr(error));
}

TEST(ReservationCodec, AStatusReadsBackEqualSoThatItIsWrittenOnce) {
  const api::Resources size = {{"cpu", 1500}, {api::kSlotEgress, 1000}};
  const api::Reservation::Status status{
      .observed_generation = 3,
      .phase = api::Reservation::Phase::kHeld,
      .held = 2,
      .claimed = 1,
      .expires_at = Time(std::chrono::hours(1)),
      .size = size,
      .slots = {{0, "a", size, "web", "uid"}, {1, "b", {{"cpu", 1}}, "", "", true}},
      .usage = {{}, {2, {{"memory", 5}}}},
      .conditions = {{"Ready", "True", "Held", "fine", 3}},
  };
  EXPECT_EQ(DecodeYaml<api::Reservation>(EncodeStatusUpdate({}, status)).status, status);
}

TEST(ReservationCodec, WhatIsStoredIsNotHeldToTheLimitsOfTheCrd) {
  const std::string json =
      R"({"spec": {"resources": {"cpu": 1}, "owners": [{"pod": "a"}], "ttl": "+1h", "newer": 1}})";
  Document lenient;
  EXPECT_EQ(ToString(Decode<api::Reservation>(lenient.Parse(json).value()).errors), "");
  EXPECT_THAT(ToString(DecodeYaml<api::Reservation>(json).errors),
              testing::AllOf(HasSubstr("spec.ttl"), HasSubstr("spec.newer")));
}

TEST(ReservationCodec, ASpecReadsBackEqual) {
  const auto written = DecodeYaml<api::Reservation>(R"(
spec:
  resources: {cpu: 1500m}
  bandwidth: {egress: 10M}
  count: 0
  reuse: Pool
  ttl: 0s
  owners: [{selector: {matchLabels: {a: b}}}, {controller: {kind: Job, name: c}}, {placeholder: d}]
  placement:
    nodeSelector: {spot: ""}
    tolerations:
    - {key: e}
    - {operator: Exists, effect: NoExecute}
    - {key: g, operator: Gt, value: "1"}
    - {key: h, operator: Lt, value: "-1"}
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: f, operator: Gt, values: ["1"]}]}])");
  const auto read = DecodeYaml<api::Reservation>(EncodeNew(written));
  EXPECT_EQ(ToString(read.errors), "");
  EXPECT_TRUE(read.spec == written.spec);
}

}  // namespace
}  // namespace berth::codec
