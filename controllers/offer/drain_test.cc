#include "controllers/offer/drain.h"

#include <gmock/gmock.h>

#include "controllers/offer/testing.h"

namespace berth::offer {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const BoundPod kWebPod{.meta = {.name = "web"}};
const BoundPod kDaemonPod{.meta = {.name = "agent", .controller = {{.kind = "DaemonSet"}}}};
const BoundPod kTerminatingPod{.meta = {.name = "old", .deleted = kTestNow}};
const BoundPod kFinalizingPod{.meta = {.name = "stuck", .deleted = kTestNow}, .released = true};

TEST(PlanRemovals, OnlyFinishesDeletionsOutsideADrain) {
  const PodRemovals removals = PlanRemovals({kWebPod, kTerminatingPod}, std::nullopt, kTestNow);
  EXPECT_THAT(removals.evictions, IsEmpty());
  EXPECT_THAT(removals.deletions, ElementsAre(kTerminatingPod.meta));
  EXPECT_FALSE(PlanRemovals({}, std::nullopt, kTestNow).drained);
}

TEST(PlanRemovals, EvictsForABoundedTimeAndThenDeletes) {
  const Time deadline = kTestNow + kEvictionPeriod;
  const PodRemovals before = PlanRemovals({kWebPod}, kTestNow, deadline - Duration(1));
  EXPECT_THAT(before.evictions, ElementsAre(kWebPod.meta));
  EXPECT_FALSE(before.drained);

  const PodRemovals after = PlanRemovals({kWebPod}, kTestNow, deadline);
  EXPECT_THAT(after.deletions, ElementsAre(kWebPod.meta));
  EXPECT_TRUE(after.drained);
}

TEST(PlanRemovals, WaitsNeitherForDaemonsNorForFinalizers) {
  EXPECT_TRUE(PlanRemovals({kDaemonPod, kFinalizingPod}, kTestNow, kTestNow).drained);
}

}  // namespace
}  // namespace berth::offer
