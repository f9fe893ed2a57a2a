#include "testing/simulation/simulation.h"

#include <gtest/gtest.h>

namespace berth::scheduler::simulation {
namespace {

TEST(Simulation, TheFirstSeedsPassAndReachEveryKindOfDecision) {
  Totals totals;
  for (uint64_t seed = 1; seed <= 400; ++seed) {
    const Result<> verdict = RunSeed(Play::kHolds, seed, /*traced=*/false, totals);
    ASSERT_TRUE(verdict) << verdict.error().message;
  }
  for (const int64_t count :
       {totals.claims, totals.top_ups, totals.adoptions, totals.preemptions, totals.holds_on_delete,
        totals.gatherings, totals.groups_formed, totals.shield_pods, totals.guard_refusals,
        totals.rests_at_quota, totals.failovers, totals.lulls}) {
    EXPECT_GT(count, 0);
  }
}

TEST(Simulation, TheFirstCalendarsKeepTheirPromises) {
  Totals totals;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    const Result<> verdict = RunSeed(Play::kCalendar, seed, /*traced=*/false, totals);
    ASSERT_TRUE(verdict) << verdict.error().message;
  }
  for (const int64_t count : {totals.windows_on_time, totals.promises_taken_back, totals.backfilled,
                              totals.groups_formed, totals.borrowers, totals.evictions,
                              totals.preemptions, totals.clock_steps, totals.failovers}) {
    EXPECT_GT(count, 0);
  }
}

TEST(Simulation, ASeedGivesTheSameRunEachTime) {
  const auto trace = [](uint64_t seed) {
    Totals totals;
    ::testing::internal::CaptureStdout();
    (void)RunSeed(Play::kHolds, seed, /*traced=*/true, totals);
    return std::pair(::testing::internal::GetCapturedStdout(), totals);
  };
  for (uint64_t seed = 1; seed <= 10; ++seed) {
    const auto first = trace(seed);
    EXPECT_TRUE(first == trace(seed)) << "seed " << seed;
    Totals untraced;
    (void)RunSeed(Play::kHolds, seed, /*traced=*/false, untraced);
    EXPECT_TRUE(untraced == first.second) << "tracing changes seed " << seed;
  }
}

}  // namespace
}  // namespace berth::scheduler::simulation
