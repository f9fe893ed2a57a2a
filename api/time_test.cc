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

TEST(Time, TheBoundsAreGosAndNotTheLibrarys) {
  EXPECT_EQ(ParseTime("1970-01-01T00:00:00-24:60"), Time(25h));
  EXPECT_EQ(FormatTime(ParseTime("0001-01-01T00:00:00Z").value()), "0001-01-01T00:00:00Z");
  for (const char* text :
       {"infinite-future", " 2027-01-04T08:00:00Z", "2027-01-04t08:00:00z", "2027-1-4T08:00:00Z",
        "2027-01-04T23:59:60Z", "2027-01-04T08:00:00+0530"}) {
    EXPECT_FALSE(ParseTime(text)) << text;
  }
}

TEST(Duration, HasGosUnitsAndIsNeverRoundedToZero) {
  EXPECT_EQ(ParseDuration("1µs2μs3us"), Duration(6));
  EXPECT_EQ(ParseDuration("-0.01ns"), Duration(-1));
  EXPECT_FALSE(ParseDuration("inf"));
}

TEST(Duration, FollowsGosSyntax) {
  EXPECT_EQ(ParseDuration("1h30m"), Duration(90min));
  EXPECT_EQ(ParseDuration("-1.5s"), Duration(-1500ms));
  EXPECT_EQ(ParseDuration("0"), Duration(0));
  for (const char* text : {"", "5", "h", "1h 5m", "1..5s", "9999999h"}) {
    EXPECT_FALSE(ParseDuration(text)) << text;
  }
}

TEST(Duration, TakesDaysUnlessItMustBeGos) {
  EXPECT_EQ(ParseDuration("7d"), Duration(168h));
  EXPECT_EQ(ParseDuration("1d12h"), Duration(36h));
  EXPECT_EQ(ParseDuration("-1.5d"), Duration(-36h));
  EXPECT_EQ(ParseDuration("1µs.5d"), Duration(12h + 1us));
  EXPECT_EQ(ParseDuration("0d"), Duration(0));
  for (const char* text : {"d", ".d", "1d0", "1d-1h", "1dd", "1d 1h", "--1d", "1day", "200000d"}) {
    EXPECT_FALSE(ParseDuration(text)) << text;
  }
  EXPECT_EQ(ParseGoDuration("36h"), Duration(36h));
  EXPECT_FALSE(ParseGoDuration("1d"));
}

}  // namespace
}  // namespace berth::api
