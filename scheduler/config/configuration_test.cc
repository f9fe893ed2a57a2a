#include "scheduler/config/configuration.h"

#include <gmock/gmock.h>

#include "testing/rig/rig.h"

namespace berth::scheduler {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ConfigurationFile : public ::testing::Test {
 protected:
  static Result<Configuration> Parse(std::string_view fields, std::string_view version = "v1") {
    return ParseConfiguration(fmt::format(
        "{{apiVersion: kubescheduler.config.k8s.io/{}, kind: KubeSchedulerConfiguration, {}}}",
        version, fields));
  }
  static std::string Complaint(const Result<Configuration>& parsed) {
    return parsed ? "warning: " + api::ToString(parsed->warnings) : parsed.error().message;
  }
};

TEST_F(ConfigurationFile, EachProfileGetsItsOwnArgs) {
  const Configuration parsed = Parse(R"(profiles: [
      {schedulerName: slow, pluginConfig: [{name: NodeBandwidthFit, args: {nodeBandwidth: 1G}}]},
      {schedulerName: fast, pluginConfig: [{name: NodeBandwidthFit, args: {nodeBandwidth: 9G}}]}])")
                                   .value();
  testing::Rig rig;
  rig.Set(testing::MakeNode("a", "cpu: 4"));
  for (const ProfilePtr& profile : parsed.profiles) {
    rig.engine->Apply(profile, rig.now);
    rig.Set(testing::MakePod(profile->name, "",
                             "metadata: {annotations: {kubernetes.io/egress-bandwidth: 5G}}, "
                             "spec: {schedulerName: " +
                                 profile->name + "}"));
  }
  EXPECT_THAT(rig.MessageOf("slow"), HasSubstr("Insufficient egress bandwidth"));
  EXPECT_EQ(rig.NodeOf("fast"), "a");
}

TEST_F(ConfigurationFile, ADurationHasNoDaysAsKubeSchedulerTakesNone) {
  EXPECT_THAT(Complaint(Parse("leaderElection: {leaseDuration: 1d}")),
              HasSubstr("a duration in h, m or s"));
}

TEST_F(ConfigurationFile, WithoutANamedProfileItTakesTheStockSchedulersPlaceAndSaysSo) {
  for (const char* fields : {"", "profiles: []", "profiles: [{}]"}) {
    EXPECT_THAT(Parse(fields).value().ProfileNames(), ElementsAre("default-scheduler"));
    EXPECT_THAT(Complaint(Parse(fields)), HasSubstr("warning: profiles[0]: with no schedulerName"));
  }
}

TEST_F(ConfigurationFile, BackOffIsTakenAndProcessSettingsAreIgnoredAloud) {
  const auto parsed = Parse("podMaxBackoffSeconds: 60, leaderElection: {leaderElect: false}");
  EXPECT_EQ(parsed.value().backoff.initial, std::chrono::seconds(1));
  EXPECT_EQ(parsed.value().backoff.max, std::chrono::seconds(60));
  EXPECT_THAT(Complaint(parsed), HasSubstr("leaderElection: ignored: Berth elects by --leader"));
}

TEST_F(ConfigurationFile, WhatKubeSchedulerPassesInSilenceGetsAWarning) {
  EXPECT_THAT(Complaint(Parse("profiles: [{pluginConfig: [{name: NodeBandwithFit}]}]")),
              AllOf(HasSubstr("warning: "), HasSubstr(R"(did you mean "NodeBandwidthFit"?)")));
}

TEST_F(ConfigurationFile, AnOlderVersionIsToldAllThatMustChange) {
  EXPECT_THAT(
      Complaint(Parse("metricsBindAddress: ':1', profiles: [{plugins: {score: {enabled: [{name: "
                      "NodeResourcesMostAllocated}]}}}]",
                      "v1beta1")),
      AllOf(HasSubstr("change it to kubescheduler.config.k8s.io/v1,"),
            HasSubstr("metricsBindAddress: Forbidden: no longer exists: remove it"),
            HasSubstr("set scoringStrategy in the args of NodeResourcesFit")));
  EXPECT_THAT(Complaint(ParseConfiguration("kind: KubeSchedulerConfiguration")),
              HasSubstr("add apiVersion: kubescheduler.config.k8s.io/v1"));
}

TEST_F(ConfigurationFile, AnotherKindOfFileIsRefused) {
  for (const char* text : {"", "words", "a: [", "{apiVersion: v1, kind: Config}"}) {
    EXPECT_FALSE(ParseConfiguration(text)) << text;
  }
}

}  // namespace
}  // namespace berth::scheduler
