#include "controllers/pod_group/status.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace berth::pod_group {
namespace {

// Each letter is a pod's phase, and a small one is another scheduler's pod.
std::string StatusOfThree(std::string_view pods, api::PodGroup::Status before = {}) {
  std::vector<Member> members;
  for (const char letter : pods) {
    const size_t phase = std::string_view("PRSFprsf").find(letter);
    members.push_back({.scheduler_name = phase < 4 ? "berth" : "other",
                       .phase = static_cast<Member::Phase>(phase % 4)});
  }
  std::vector<const Member*> pointers;
  pointers.reserve(members.size());
  for (const Member& it : members) pointers.push_back(&it);
  const auto status =
      StatusOfGroup({.terms = {.min_member = 3}, .status = std::move(before)}, pointers, {"berth"});
  if (!status) return "not ours";
  return fmt::format("{} {} {} {}", status->phase, status->running, status->succeeded,
                     status->failed);
}

TEST(PodGroupStatus, ThePhaseFollowsHowManyPodsExistRunAndHaveEnded) {
  EXPECT_EQ(StatusOfThree("PP"), "Pending 0 0 0");
  EXPECT_EQ(StatusOfThree("PPP"), "Scheduling 0 0 0");
  EXPECT_EQ(StatusOfThree("RRP"), "Scheduling 2 0 0");
  EXPECT_EQ(StatusOfThree("RRRP"), "Running 3 0 0");
  EXPECT_EQ(StatusOfThree("RSS"), "Running 1 2 0");
  EXPECT_EQ(StatusOfThree("SSSF"), "Finished 0 3 1");
  EXPECT_EQ(StatusOfThree("RPF"), "Scheduling 1 0 1");
  EXPECT_EQ(StatusOfThree("RSF"), "Failed 1 1 1");
}

TEST(PodGroupStatus, OnlyAnOutcomeOutlastsThePods) {
  EXPECT_EQ(StatusOfThree("", {"Running", 3, 0, 0}), "Pending 0 0 0");
  EXPECT_EQ(StatusOfThree("", {"Finished", 0, 3, 0}), "Finished 0 3 0");
  EXPECT_EQ(StatusOfThree("RS", {"Failed", 2, 0, 1}), "Failed 1 1 1");
}

TEST(PodGroupStatus, OnePodOfAnotherSchedulerLeavesItToThatOne) {
  EXPECT_EQ(StatusOfThree("RRr"), "not ours");
}

TEST(PodGroupStatus, APodWithTheOlderLabelTooIsNoMember) {
  const auto group_of = [](std::string_view more_labels) {
    codec::Document document;
    const std::string pod =
        fmt::format(R"({{"metadata": {{"namespace": "ml", "labels": {{"{}": "train"{}}}}}}})",
                    api::kPodGroupKey, more_labels);
    return codec::Decode<Member>(document.Parse(pod).value()).group;
  };
  EXPECT_EQ(group_of(""), "ml/train");
  EXPECT_EQ(group_of(fmt::format(R"(, "{}": "old")", api::kGangNameKey)), "");
}

}  // namespace
}  // namespace berth::pod_group
