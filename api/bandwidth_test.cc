#include "api/bandwidth.h"

#include <gtest/gtest.h>

namespace berth::api {
namespace {

TEST(PodBandwidth, ALimitAloneIsAlsoTheRequest) {
  EXPECT_EQ(PodBandwidth({{"kubernetes.io/ingress-bandwidth", "10M"}}),
            (Bandwidth{.ingress = {10'000'000, 10'000'000}}));
}

TEST(PodBandwidth, ARequestMayNotExceedTheLimit) {
  const Bandwidth bandwidth =
      PodBandwidth({{"berth.dev/egress-request", "2M"}, {"etri.io/egress-bw-limit", "1M"}});
  EXPECT_EQ(
      ToString(bandwidth.errors),
      "metadata.annotations[berth.dev/egress-request]: Invalid value: \"2M\": must not exceed "
      "the limit in etri.io/egress-bw-limit");
}

TEST(ParseBandwidth, TakesFromOneKilobitToOnePetabit) {
  EXPECT_EQ(ParseBandwidth("1k"), 1000);
  EXPECT_EQ(ParseBandwidth("1P"), kMaxBandwidth);
  for (const char* text : {"999", "10m", "1Pi", "10MB", " 1M", "-1M"}) {
    EXPECT_FALSE(ParseBandwidth(text)) << text;
  }
}

TEST(NodeBandwidth, TheAnnotationWinsOverTheLabel) {
  EXPECT_EQ(NodeBandwidth({.labels = {{"berth.dev/bandwidth", "1k"}},
                           .annotations = {{"berth.dev/bandwidth", "2k"}}}),
            2000);
}

}  // namespace
}  // namespace berth::api
