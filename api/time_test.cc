#include "api/time.h"

#include <gtest/gtest.h>

namespace berth::api {
namespace {

using namespace std::chrono_literals;

TEST(Time, OffsetsAndFractionsAreRead) {
  EXPECT_EQ(ParseTime("1970-01-02T00:00:00Z"), Time(24h));
  EXPECT_EQ(FormatMicroTime(ParseTime("2028-02-29T08:00:00.123456789+05:30").value()),
            "2028-02-29T02:30:00.123456Z");
  EXPECT_EQ(FormatTime(ParseTime("2027-01-04T23:00:00.9-02:00").value()), "2027-01-05T01:00:00Z");
}

TEST(Time, ImpossibleOrPartialOnesAreRefused) {
  for (const char* text :
       {"", "2027-01-04", "2027-02-30T00:00:00Z", "2027-01-04T08:00:00", "2027-01-04T24:00:00Z",
        "2027-01-04T08:00:00.Z", "2027-01-04T08:00:00+99:00"}) {
    EXPECT_FALSE(ParseTime(text)) << text;
  }
}

TEST(Duration, FollowsGosSyntax) {
  EXPECT_EQ(ParseDuration("1h30m"), Duration(90min));
  EXPECT_EQ(ParseDuration("-1.5s"), Duration(-1500ms));
  EXPECT_EQ(ParseDuration("0"), Duration(0));
  for (const char* text : {"", "5", "1d", "h", "1h 5m", "1..5s", "9999999h"}) {
    EXPECT_FALSE(ParseDuration(text)) << text;
  }
}

}  // namespace
}  // namespace berth::api
