#include "e2e/chaos/batch_checks.h"

#include <gmock/gmock.h>

#include "e2e/chaos/batch.h"

namespace berth::chaos {
namespace {

using testing::HasSubstr;

std::string ComplaintOf(const Result<>& outcome) { return outcome ? "" : outcome.error().message; }

std::vector<api::Pod> GangWithBound(int64_t bound) {
  std::vector<api::Pod> pods(kGangSize);
  for (api::Pod& pod : pods) {
    pod.meta = {.ns = "batch", .labels = {{std::string(api::kGangNameKey), "train"}}};
    pod.spec.Edit().requests = {{api::kCpu, 1000}};
    if (bound-- > 0) pod.node_name = "a";
  }
  return pods;
}

TEST(BatchChecks, AGangMayStayPartlyBoundOnlyWithoutRoomForTheRest) {
  EXPECT_EQ(ComplaintOf(CheckGangs(GangWithBound(1), {}, {}, {{"a", 1999}, {"b", 999}})), "");
  EXPECT_THAT(ComplaintOf(CheckGangs(GangWithBound(1), {}, {}, {{"a", 1999}, {"b", 1000}})),
              HasSubstr("has 1 of its 3 pods bound"));
}

TEST(BatchChecks, AGangsReservationMustGoWithItsNeed) {
  const std::string key(api::kGathersForKey);
  const api::Reservation hold{
      .meta = {.labels = {{key, "true"}}, .annotations = {{key, "batch/labels/train"}}}};
  EXPECT_EQ(ComplaintOf(CheckGangs(GangWithBound(0), {hold}, {}, {})), "");
  EXPECT_THAT(ComplaintOf(CheckGangs(GangWithBound(3), {hold}, {}, {})), HasSubstr("left over"));
  EXPECT_THAT(ComplaintOf(CheckGangs({}, {hold}, {}, {})), HasSubstr("left over"));
}

TEST(BatchChecks, AGroupHoldsAllOrNothing) {
  const api::Reservation bare{.spec = {.count = 1, .group = {{"job", 2}}}};
  api::Reservation held = bare;
  held.status.slots.emplace_back();
  EXPECT_EQ(ComplaintOf(CheckGroups({bare, bare})), "");
  EXPECT_EQ(ComplaintOf(CheckGroups({held, held})), "");
  EXPECT_THAT(ComplaintOf(CheckGroups({held, bare})), HasSubstr("holds 1 of its 2 slots"));
  held.spec.group->size = kSizeOfIncompleteGroups;
  EXPECT_THAT(ComplaintOf(CheckGroups({held, held})), HasSubstr("never had all its members"));
}

}  // namespace
}  // namespace berth::chaos
