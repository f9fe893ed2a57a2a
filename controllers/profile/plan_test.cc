#include "controllers/profile/plan.h"

#include <gmock/gmock.h>

namespace berth::profile {
namespace {

constexpr const char* kBadSpec = R"({"pluginConfig":[{"name":"Nope"}]})";

TEST(ProfilePlan, ABadEditLeavesTheLastGoodSpecRunningEvenAfterARestart) {
  api::SchedulerProfile profile{.meta = {.name = "mine"},
                                .spec = R"({"plugins":{"score":{"disabled":[{"name":"*"}]}}})"};
  profile.status = PlanProfile(profile, Time()).status;
  EXPECT_TRUE(profile.status.conditions.at(0).IsTrue());

  profile.spec = kBadSpec;
  const ProfilePlan plan = PlanProfile(profile, Time());
  ASSERT_NE(plan.running, nullptr);
  EXPECT_TRUE(plan.running->At(scheduler::Point::kScore).empty());
  EXPECT_FALSE(plan.status.conditions.at(0).IsTrue());
  EXPECT_THAT(plan.status.conditions.at(0).message,
              testing::StartsWith("spec.pluginConfig[0].name: Unknown plugin"));
}

TEST(ProfilePlan, AProfileThatWasNeverGoodRunsNothing) {
  EXPECT_EQ(PlanProfile({.meta = {.name = "mine"}, .spec = kBadSpec}, Time()).running, nullptr);
}

TEST(ProfilePlan, PlanningAgainChangesNothing) {
  api::SchedulerProfile profile{.meta = {.name = "mine"}, .spec = "{}"};
  profile.status = PlanProfile(profile, Time()).status;
  EXPECT_EQ(PlanProfile(profile, Time(std::chrono::hours(1))).status, profile.status);
}

}  // namespace
}  // namespace berth::profile
