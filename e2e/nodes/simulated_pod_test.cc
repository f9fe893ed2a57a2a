#include "e2e/nodes/simulated_pod.h"

#include <gtest/gtest.h>

namespace berth::lab {
namespace {

using namespace std::chrono_literals;
using enum PodStep::Action;

TEST(SimulatedPod, StartsAtOnceAndRunsForEverByDefault) {
  EXPECT_EQ(NextStep({.phase = "Pending"}), PodStep(kStart, 0s));
  EXPECT_EQ(NextStep({.phase = "Running"}), std::nullopt);
}

TEST(SimulatedPod, FollowsItsAnnotationsButNotPastItsGracePeriod) {
  SimulatedPod pod{.meta = {.annotations = {{"mockPod.netflix.com/prepareTime", "2s"},
                                            {"mockPod.netflix.com/runTime", "1m"},
                                            {"mockPod.netflix.com/killTime", "10s"}}},
                   .phase = "Pending"};
  EXPECT_EQ(NextStep(pod), PodStep(kStart, 2s));
  pod.phase = "Succeeded";
  EXPECT_EQ(NextStep(pod), std::nullopt);
  pod.phase = "Running";
  EXPECT_EQ(NextStep(pod), PodStep(kSucceed, 1min));
  pod.meta.deleted = Time();
  pod.grace = 30s;
  EXPECT_EQ(NextStep(pod), PodStep(kRemove, 10s));
  pod.grace = 3s;
  EXPECT_EQ(NextStep(pod), PodStep(kRemove, 3s));
  pod.grace = 0s;
  EXPECT_EQ(NextStep(pod), PodStep(kRemove, 0s));
  pod.meta.finalizers = {"example.com/keep"};
  EXPECT_EQ(NextStep(pod), std::nullopt);
}

}  // namespace
}  // namespace berth::lab
