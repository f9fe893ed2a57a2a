#include "controllers/virtual_kubelet/pending_creates.h"

#include <gmock/gmock.h>

namespace berth::virtual_kubelet {
namespace {

constexpr Time kCreated(std::chrono::hours(1));
constexpr Duration kInstant(1);

TEST(PendingCreates, OneThatLandedIsSettledOnlyByALaterLook) {
  PendingCreates pending;
  pending.Landed("a", kCreated);
  pending.Landed("b", kCreated);
  pending.Confirm("a", kCreated - kInstant);
  pending.Confirm("b", kCreated);
  pending.Confirm("unknown", kCreated);
  EXPECT_THAT(pending.Names(), testing::ElementsAre("a"));
}

TEST(PendingCreates, OneInDoubtOutlastsARetryThatSucceeds) {
  PendingCreates pending;
  pending.MayLand("a", kCreated);
  pending.Landed("a", kCreated + kInstant);
  pending.Confirm("a", kCreated + kLongestInFlight - kInstant);
  EXPECT_TRUE(pending.contains("a"));
  pending.Confirm("a", kCreated + kLongestInFlight);
  EXPECT_TRUE(pending.empty());
}

}  // namespace
}  // namespace berth::virtual_kubelet
