#include "api/quantity.h"

#include <limits>

#include <gtest/gtest.h>

namespace berth::api {
namespace {

Quantity Q(std::string_view text) { return Quantity::Parse(text).value(); }

TEST(Quantity, ReadsEveryFormThatKubernetesDoes) {
  const std::vector<std::pair<const char*, int64_t>> millis = {
      {"1", 1000},        {".5", 500}, {"5.", 5000},   {"+1", 1000},       {"010", 10'000},
      {"1e-3", 1},        {"0.1n", 1}, {"-1500u", -2}, {"1E3", 1'000'000}, {"1.1Ki", 1'126'400},
      {"0.5Ki", 512'000}, {"Gi", 0},   {".", 0},       {"100m", 100},      {"2k", 2'000'000}};
  for (const auto& [text, expected] : millis) EXPECT_EQ(Q(text).Millis(), expected) << text;
  EXPECT_EQ(Q("1E").Units(), 1'000'000'000'000'000'000);
}

TEST(Quantity, RefusesWhatKubernetesDoes) {
  for (const char* text : {"", "1K", "1ki", "1 Gi", "1e", "1e3k", "1e1.5", "0x10", "1_0", "1.2.3",
                           "10Mbps", "fast", "Pi", ".e-10"}) {
    EXPECT_FALSE(Quantity::Parse(text)) << text;
  }
}

TEST(Quantity, SaturatesRatherThanOverflows) {
  for (const char* text : {"8Ei", "100Ei", "1e30", "1e999999999"}) {
    EXPECT_EQ(Q(text).Units(), std::numeric_limits<int64_t>::max()) << text;
  }
}

TEST(Quantity, StaysExactBeyondADouble) {
  EXPECT_EQ(Q("9007199254740993").Units(), 9'007'199'254'740'993);
  EXPECT_EQ(Q("1.0000000000000000000000000000000000000000001").Millis(), 1001);
}

TEST(Quantity, PrintsItsShortestSpelling) {
  const std::vector<std::pair<const char*, const char*>> spellings = {
      {"1.5Gi", "1536Mi"}, {"1000m", "1"}, {"0.25", "250m"}, {"1e9", "1G"}, {"0Ki", "0"}};
  for (const auto& [text, expected] : spellings) EXPECT_EQ(Q(text).ToString(), expected);
}

}  // namespace
}  // namespace berth::api
