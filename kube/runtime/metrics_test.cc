#include "kube/runtime/metrics.h"

#include <gmock/gmock.h>

namespace berth::kube {
namespace {

TEST(MetricTenancies, TheSeriesOfALabelGoWithItsLastTenancy) {
  Metrics metrics;
  Metrics::Tenancy first = metrics.Let("peer", "west");
  Metrics::Tenancy second = metrics.Let("peer", "west");
  for (const char* peer : {"west", "west", "east"}) {
    metrics.Counter("requests", "", {{"code", "200"}, {"peer", peer}});
    metrics.Gauge("up", "", {{"peer", peer}});
    metrics.Histogram("seconds", "", {{"peer", peer}});
  }
  first.reset();
  EXPECT_THAT(metrics.Render(), testing::HasSubstr(R"(up{peer="west"})"));
  second.reset();
  EXPECT_THAT(metrics.Render(), Not(testing::HasSubstr("west")));
  EXPECT_THAT(metrics.Render(), testing::HasSubstr(R"(up{peer="east"})"));
}

}  // namespace
}  // namespace berth::kube
