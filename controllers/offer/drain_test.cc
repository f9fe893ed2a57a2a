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

TEST(PlanRemovals, EvictsForABoundedTimeAndThenDeletes) {
  const Time deadline = kTestNow + kEvictionPeriod;
  const PodRemovals before = PlanRemovals({kWebPod}, true, kTestNow, deadline - Duration(1));
  EXPECT_THAT(before.evictions, ElementsAre(kWebPod.meta));

  const PodRemovals after = PlanRemovals({kWebPod}, true, kTestNow, deadline);
  EXPECT_THAT(after.deletions, ElementsAre(kWebPod.meta));
  EXPECT_FALSE(after.by_force || after.drained);
}

TEST(PlanRemovals, WaitsForPodsAndTwinsButNotForEver) {
  const Time deadline = kTestNow + kLongestDrain;
  const PodRemovals before =
      PlanRemovals({kTerminatingPod}, false, kTestNow, deadline - Duration(1));
  EXPECT_THAT(before.deletions, IsEmpty());
  EXPECT_FALSE(before.drained);
  EXPECT_FALSE(PlanRemovals({}, true, kTestNow, deadline - Duration(1)).drained);

  const PodRemovals after = PlanRemovals({kTerminatingPod}, true, kTestNow, deadline);
  EXPECT_THAT(after.deletions, ElementsAre(kTerminatingPod.meta));
  EXPECT_TRUE(after.by_force && after.drained);
}

TEST(PlanRemovals, WaitsNeitherForDaemonsNorForFinalizers) {
  EXPECT_TRUE(PlanRemovals({kDaemonPod, kFinalizingPod}, false, kTestNow, kTestNow).drained);
}

}  // namespace
}  // namespace berth::offer
