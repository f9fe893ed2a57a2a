#include "webhooks/guard_hook.h"

#include <gtest/gtest.h>

namespace berth::webhooks {
namespace {

using Kind = api::Ruling::Kind;

TEST(GuardHook, AsksAgainWhileTheLedgerIsUnsure) {
  kube::Loop loop;
  kube::Metrics metrics;
  int looks = 0;
  GuardHook hook(loop, metrics, [&](const api::GuardReview&) {
    return api::Ruling{++looks < 2 ? Kind::kUnsure : Kind::kRefuse};
  });
  EXPECT_EQ(loop.Run(hook.Rule(&loop, api::BindingReview())).kind, Kind::kRefuse);
}

TEST(GuardHook, IsUnsureIfTheLedgersLoopStandsStillAndDoesNotTroubleItAfterwards) {
  kube::Loop loop;
  kube::Loop ledger_loop;
  kube::Metrics metrics;
  int looks = 0;
  GuardHook hook(ledger_loop, metrics, [&](const api::GuardReview&) {
    ++looks;
    return api::Ruling{Kind::kRefuse};
  });
  EXPECT_EQ(loop.Run(hook.Rule(&loop, api::BindingReview())).kind, Kind::kUnsure);
  ledger_loop.Run(kube::Yield());
  EXPECT_EQ(looks, 0);
}

}  // namespace
}  // namespace berth::webhooks
