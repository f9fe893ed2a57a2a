// The messages. That the verdicts are the API server's is for e2e/validate_agreement_test.cc.

#include "cli/validation/judgement.h"

#include <gmock/gmock.h>

#include "api/codec/yaml.h"

namespace berth::cli {
namespace {

using testing::HasSubstr;

std::string RefusalOf(const std::string& yaml) {
  return api::ToString(JudgeManifest(codec::YamlToJson(yaml)->at(0).json).errors);
}

std::string RefusalOfReservation(std::string_view spec) {
  return RefusalOf(fmt::format(
      "{{apiVersion: berth.dev/v1alpha1, kind: Reservation, metadata: {{name: a}}, spec: "
      "{{resources: {{cpu: 1}}, {}}}}}",
      spec));
}

std::string RefusalOfType(std::string_view api_version, std::string_view kind) {
  return RefusalOf(fmt::format("{{apiVersion: {}, kind: {}}}", api_version, kind));
}

TEST(Judgements, WhatOnlyTheCrdRefusesIsNamedWithItsField) {
  EXPECT_EQ(RefusalOfReservation("owners: [{pod: web}], ttl: +1h"),
            R"(spec.ttl: Invalid value: "+1h": must be a duration such as 90s, 1h30m or 7d)");
  EXPECT_EQ(RefusalOfReservation(
                fmt::format("owners: [{{controller: {{kind: {:A<64}, name: web}}}}]", "")),
            "spec.owners[0].controller.kind: Too long: at most 63 characters, not 64");
}

TEST(Judgements, WhatTheCrdAndTheWebhookBothRefuseIsSaidOnce) {
  EXPECT_EQ(RefusalOfReservation("owners: [{pod: web}], count: 1001"),
            "spec.count: Invalid value: 1001: must be from 0 to 1000");
}

TEST(Judgements, OfAStatusOnlyUnknownFieldsAreRefused) {
  const std::string start =
      "{apiVersion: berth.dev/v1alpha1, kind: OfferPolicy, metadata: {name: default}, status: ";
  EXPECT_EQ(RefusalOf(start + "{accepted: many}}"), "");
  EXPECT_THAT(RefusalOf(start + "{accepted: {a: 1}}}"), HasSubstr("accepted.a: Unknown field"));
  EXPECT_THAT(RefusalOf(start + "{acepted: 1}}"), HasSubstr("status.acepted: Unknown field"));
}

TEST(Judgements, AKindThatNoClusterServesGetsASuggestion) {
  for (const char* kind : {"deployment", "DEPLOYMENT", "Deployments", "Deploymnet"}) {
    EXPECT_THAT(RefusalOfType("apps/v1", kind), HasSubstr(R"(did you mean "Deployment"?)"));
  }
  EXPECT_THAT(RefusalOfType("scheduling.k8s.io/v1", "priorityClass"), HasSubstr("PriorityClass"));
  for (const char* version : {"v1", "apps", "app/v1", "Apps/v1", "apps/v1beta1", "batch/v1"}) {
    EXPECT_THAT(RefusalOfType(version, "Deployment"), HasSubstr("must be apps/v1"));
  }
  for (const char* version : {"Berth.dev/v1alpha1", "berth.dev", "berth.dev/v1", "v1alpha1",
                              "sharing.liqo.io/v1alpha1"}) {
    EXPECT_THAT(RefusalOfType(version, "Reservation"), HasSubstr("must be berth.dev/v1alpha1"));
  }
  EXPECT_THAT(RefusalOfType("berth.dev/v1alpha1", "Reservaton"), HasSubstr("mean \"Reservation\""));
  EXPECT_THAT(RefusalOfType("berth.dev/v1", "Reservaton"), HasSubstr("no cluster serves"));
  EXPECT_THAT(RefusalOfType("app/v1", "deployment"), HasSubstr("no cluster serves"));
}

TEST(Judgements, AnotherProjectMayUseTheSameNames) {
  EXPECT_EQ(RefusalOfType("batch.volcano.sh/v1alpha1", "Job"), "");
  EXPECT_EQ(RefusalOfType("scheduling.koordinator.sh/v1alpha1", "Reservation"), "");
}

}  // namespace
}  // namespace berth::cli
