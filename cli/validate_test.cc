#include "cli/validate.h"

#include <filesystem>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>

namespace berth::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kBadProfile = R"(
apiVersion: berth.dev/v1alpha1
kind: SchedulerProfile
metadata: {name: mine}
spec: {pluginConfig: [{name: NodeBandwidthFit, args: {nodeBandwidth: fast}}]}
)";

class ValidateCommand : public testing::Test {
 protected:
  ~ValidateCommand() override { std::filesystem::remove_all(file); }

  ExitCode Check(std::string_view text, std::string output = "text") {
    std::ofstream(file) << text;
    return Validate({{file}, std::move(output)}, out, err);
  }

  const std::string file = testing::TempDir() + "berth-validate-" + std::to_string(getpid());
  std::ostringstream out;
  std::ostringstream err;
};

TEST_F(ValidateCommand, EverySampleIsValid) {
  EXPECT_EQ(Validate({{"config/samples"}}, out, err), ExitCode::kSuccess) << err.str();
  EXPECT_THAT(out.str(), HasSubstr(": Reservation "));
}

TEST_F(ValidateCommand, AnErrorGivesTheFileTheLineTheObjectAndTheField) {
  EXPECT_EQ(Check(std::string("{apiVersion: v1, kind: Secret}\n---") + kBadProfile),
            ExitCode::kFailure);
  EXPECT_THAT(out.str(), HasSubstr("Secret: skipped"));
  EXPECT_THAT(err.str(),
              HasSubstr(file + ":3: SchedulerProfile mine: invalid\n"
                               "  spec.pluginConfig[0].args.nodeBandwidth: Invalid value"));
}

TEST_F(ValidateCommand, TheItemsOfAListAreChecked) {
  EXPECT_EQ(Check("{kind: List, items: [{apiVersion: berth.dev/v1alpha1, kind: Reservatoin}]}"),
            ExitCode::kFailure);
  EXPECT_THAT(err.str(), HasSubstr(R"(did you mean "Reservation"?)"));
}

TEST_F(ValidateCommand, WhatIsAroundTheSpecIsCheckedAsTheApiServerWould) {
  const std::string reservation = R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
spec: {resources: {cpu: 1}, owners: [{placeholder: web}]}
)";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"metadata: {name: a}\ncount: 3", "  count: "},
      {"metadata: {name: a, namepsace: shop}", "  metadata.namepsace: "},
      {"metadata: {name: Black_Friday}", "  metadata.name: "},
      {"metadata: {namespace: shop}", "  metadata.name: Required"},
      {"metadata: {name: a, namespace: Shop}", "  metadata.namespace: "},
      {"metadata: {name: a, labels: {team: a b}}", "  metadata.labels.team: "},
  };
  for (const auto& [rest, complaint] : cases) {
    err.str("");
    EXPECT_EQ(Check(reservation + rest), ExitCode::kFailure) << rest;
    EXPECT_THAT(err.str(), HasSubstr(complaint));
  }
  EXPECT_EQ(Check(reservation + "metadata: {generateName: a-, creationTimestamp: null}"),
            ExitCode::kSuccess);
}

TEST_F(ValidateCommand, PodsAndThePodTemplatesOfWorkloadsAreChecked) {
  EXPECT_EQ(Check(R"(
{apiVersion: v1, kind: Pod, metadata: {annotations: {berth.dev/claim: Maybe}}}
---
apiVersion: apps/v1
kind: Deployment
spec: {template: {metadata: {labels: {kubernetes.io/egress-bandwidth: 1M}}}}
---
apiVersion: batch/v1
kind: CronJob
spec: {jobTemplate: {spec: {template: {metadata: {annotations: {berth.dev/egress-request: 1m}}}}}}
)"),
            ExitCode::kFailure);
  EXPECT_THAT(out.str(), HasSubstr("Deployment: valid"));
  EXPECT_THAT(err.str(),
              AllOf(HasSubstr("  metadata.annotations[berth.dev/claim]: Unsupported value"),
                    HasSubstr("  warning: spec.template.metadata.labels["),
                    HasSubstr("  spec.jobTemplate.spec.template.metadata.annotations[")));
}

TEST_F(ValidateCommand, JsonOutputHasATitusPodsParsedValuesBesideItsErrors) {
  EXPECT_EQ(Check(R"({apiVersion: v1, kind: Pod, metadata: {annotations: {
      pod.netflix.com/fuse-enabled: '1', pod.netflix.com/kvm-enabled: '2'}}})",
                  "json"),
            ExitCode::kFailure);
  EXPECT_THAT(out.str(), AllOf(HasSubstr(R"("fuseEnabled": true)"),
                               HasSubstr("[pod.netflix.com/kvm-enabled]")));
}

TEST_F(ValidateCommand, JsonOutputHasTheSameFindings) {
  EXPECT_EQ(Check(kBadProfile, "json"), ExitCode::kFailure);
  EXPECT_THAT(out.str(), AllOf(HasSubstr(R"("valid": false)"),
                               HasSubstr(R"("field": "spec.pluginConfig[0].args.nodeBandwidth")")));
}

TEST_F(ValidateCommand, AFileWithoutObjectsIsInvalidAndAMissingOneIsAWrongCall) {
  for (const char* text : {"", "just words", "a: [", "name: x"}) {
    EXPECT_EQ(Check(text), ExitCode::kFailure) << text;
  }
  EXPECT_EQ(Validate({{file + ".missing"}}, out, err), ExitCode::kWrongCall);
}

TEST_F(ValidateCommand, ManifestsInSubfoldersAreReadOnceButNotThoseInHiddenOnes) {
  const std::filesystem::path folder = file;
  for (const char* name : {"shop/prod", ".github"}) {
    create_directories(folder / name);
    std::ofstream(folder / name / "profile.yaml") << kBadProfile;
  }
  create_directory_symlink(folder, folder / "shop/loop");
  std::ofstream(folder / "secret.yml") << "{apiVersion: v1, kind: Secret}";
  EXPECT_EQ(Validate({{file}}, out, err), ExitCode::kFailure);
  EXPECT_THAT(err.str(), AllOf(HasSubstr("/shop/prod/profile.yaml:2: SchedulerProfile mine"),
                               Not(HasSubstr("github")), Not(HasSubstr("loop"))));
}

TEST_F(ValidateCommand, WhatPastingLeavesInAFileIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"```yaml\nkind: Pod\n```\n", "line 1: not valid YAML: remove the Markdown fence"},
      {"apiVersion:\u00A0v1\nkind: Pod\n", "no-break space"},
      {"// A pod\n{\n  \"kind\": \"Pod\"\n}\n", "// comments"},
      {"metadata:\n\tname: web\n", "line 2: not valid YAML: indent with spaces"},
  };
  for (const auto& [text, complaint] : cases) {
    EXPECT_EQ(Check(text), ExitCode::kFailure);
    EXPECT_THAT(err.str(), HasSubstr(complaint));
  }
}

TEST_F(ValidateCommand, NamesCannotDriveTheTerminal) {
  Check(R"({apiVersion: v1, kind: Secret, metadata: {name: "\e[2J"}})");
  EXPECT_THAT(out.str(), AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b"))));
}

TEST_F(ValidateCommand, AWindowThatCannotBeNamesItsField) {
  const std::string slots = "resources: {cpu: 1}, owners: [{pod: web}]";
  const std::string reservation = "Reservation, spec: {" + slots + ", ";
  const std::string schedule = "ReservationSchedule, spec: {template: {spec: {" + slots + "}}, ";
  for (const auto& [object, complaint] : std::vector<std::pair<std::string, std::string>>{
           {reservation + "startAt: '2020-01-01T00:00:00Z'",
            "spec.startAt: .*window ended at 2020"},
           {reservation + "startAt: '2099-01-02T00:00:00Z', expiresAt: '2099-01-01T00:00:00Z'",
            "spec.expiresAt: .*must be after startAt"},
           {schedule + "schedule: '@daily', duration: 1h, timeZone: Europe/Berlim",
            "spec.timeZone: "},
           {schedule + "schedule: '0 0 31 4 *', duration: 1h", "spec.schedule: .*never"},
           {schedule + "schedule: '0 8,9 * * 1', duration: 2h", "spec.duration: .*overlap"}}) {
    err.str("");
    EXPECT_EQ(Check("{apiVersion: berth.dev/v1alpha1, metadata: {name: r}, kind: " + object + "}}"),
              ExitCode::kFailure);
    EXPECT_THAT(err.str(), testing::ContainsRegex(complaint));
  }
}

}  // namespace
}  // namespace berth::cli
