#include "api/cron.h"

#include <random>

#include <gmock/gmock.h>

#include "api/time.h"

namespace berth::api {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

std::vector<std::string> FirstTimes(std::string_view cron, std::string_view zone,
                                    std::string_view after, int count) {
  std::vector<std::string> times;
  for (Time time = ParseTime(after).value(); std::ssize(times) < count;) {
    time = Cron::Parse(cron).value().NextAfter(time, FindTimeZone(zone).value());
    times.push_back(FormatTime(time));
  }
  return times;
}

TEST(Cron, ASkippedTimeComesAtTheEndOfTheGapAndOnlyOnce) {
  EXPECT_THAT(FirstTimes("30 2 * * *", "Europe/Berlin", "2027-03-27T00:00:00Z", 3),
              ElementsAre("2027-03-27T01:30:00Z", "2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z"));
  EXPECT_THAT(FirstTimes("15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00Z", 2),
              ElementsAre("2027-10-02T15:30:00Z", "2027-10-03T15:15:00Z"));
  EXPECT_THAT(FirstTimes("10,40 2 * * *", "Europe/Berlin", "2027-03-28T00:00:00Z", 2),
              ElementsAre("2027-03-28T01:00:00Z", "2027-03-29T00:10:00Z"));
}

TEST(Cron, ARepeatedTimeComesOnceFromWhereverOneAsks) {
  EXPECT_THAT(FirstTimes("30 2 * * *", "Europe/Berlin", "2027-10-31T00:00:00Z", 2),
              ElementsAre("2027-10-31T00:30:00Z", "2027-11-01T01:30:00Z"));
  EXPECT_THAT(FirstTimes("30 2 * * *", "Europe/Berlin", "2027-10-31T01:10:00Z", 1),
              ElementsAre("2027-11-01T01:30:00Z"));
  EXPECT_THAT(FirstTimes("45 1 * * *", "Australia/Lord_Howe", "2027-04-03T00:00:00Z", 2),
              ElementsAre("2027-04-03T14:45:00Z", "2027-04-04T15:15:00Z"));
}

TEST(Cron, EitherDayWillDoOnlyIfBothAreRestricted) {
  const auto days = [](std::string_view cron) {
    std::string all;
    for (const std::string& it : FirstTimes(cron, "UTC", "2027-01-01T12:00:00Z", 3))
      all += it.substr(5, 5) + " ";
    return all;
  };
  EXPECT_EQ(days("0 0 5 * MON"), "01-04 01-05 01-11 ");
  EXPECT_EQ(days("0 0 ? * 1"), "01-04 01-11 01-18 ");
  EXPECT_EQ(days("0 0 5 * *"), "01-05 02-05 03-05 ");
  EXPECT_EQ(days("0 0 */10 * 1"), "01-04 01-11 01-18 ");
  EXPECT_EQ(days("0 0 * * 6-7"), "01-02 01-03 01-09 ");
  EXPECT_EQ(days("0 0 * * 1/3"), "01-04 01-07 01-11 ");
  EXPECT_EQ(days("0\t0  1 feb-dec/3 *"), "02-01 05-01 08-01 ");
  EXPECT_EQ(days(" @weekly "), "01-03 01-10 01-17 ");
}

TEST(Cron, ALeapDayComesEvenPastACenturyWithoutOne) {
  EXPECT_THAT(FirstTimes("0 0 29 2 *", "UTC", "2097-01-01T00:00:00Z", 1),
              ElementsAre("2104-02-29T00:00:00Z"));
}

TEST(Cron, SaysWhatIsWrong) {
  for (const auto& [text, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"0 0 31 4 *", "never fires"},
           {"0 8 * *", "five fields"},
           {"0 0 8 * * *", "five fields"},
           {"@every 1h", "five fields"},
           {"CRON_TZ=UTC 0 8 * * *", "use timeZone"},
           {"60 * * * *", "the minute must be from 0 to 59, not \"60\""},
           {"0 0 0 * *", "the day of month must be from 1 to 31"},
           {"0 0 * * monday", "the day of week must be"},
           {"0 1, * * *", "the hour must be"},
           {"0 -1 * * *", "the hour must be"},
           {"*/0 * * * *", "the step of the minute"},
           {"*/99999999999999999999 * * * *", "the step of the minute"},
           {"0 22-2 * * *", "runs backwards"}}) {
    EXPECT_THAT(Cron::Parse(text).error().message, ::testing::HasSubstr(complaint)) << text;
  }
}

TEST(Cron, OnlyAZoneOfTheDatabaseIsOne) {
  for (const char* name : {"UTC", "Etc/GMT+5", "America/Argentina/Buenos_Aires"})
    EXPECT_TRUE(FindTimeZone(name)) << name;
  for (const char* name :
       {"", "Europe/Berlim", "Europe", "Local", "localtime", "/usr/share/zoneinfo/UTC",
        "Europe/../UTC", "+01:00", "Fixed/UTC+01:00:00"}) {
    EXPECT_FALSE(FindTimeZone(name)) << name;
  }
}

TEST(Cron, TheShortestGapMayCrossMidnightOrNeedARareDate) {
  EXPECT_EQ(Cron::Parse("0 8,9 * * 1")->ShortestGap(), 1h);
  EXPECT_EQ(Cron::Parse("0 1,23 * * *")->ShortestGap(), 2h);
  EXPECT_EQ(Cron::Parse("0 1,23 * * 1")->ShortestGap(), 22h);
  EXPECT_EQ(Cron::Parse("0 0 29 2 sun")->ShortestGap(), 24h);
  EXPECT_EQ(Cron::Parse("@monthly")->ShortestGap(), 28 * 24h);
}

// The model walks through real minutes, and fires when the wall clock first reaches or passes a
// time.
TEST(Cron, AgreesWithAWallClockAcrossEveryChange) {
  std::minstd_rand random(1);
  for (const auto& [name, from] : {std::pair("Europe/Berlin", "2027-03-27T00:00:00Z"),
                                   {"Europe/Berlin", "2027-10-30T00:00:00Z"},
                                   {"Australia/Lord_Howe", "2027-10-01T12:00:00Z"},
                                   {"Australia/Lord_Howe", "2027-04-02T12:00:00Z"}}) {
    const absl::TimeZone zone = FindTimeZone(name).value();
    for (int round = 0; round < 10; ++round) {
      const int step = 1 + static_cast<int>(random() % 59);
      const int last_hour = 1 + static_cast<int>(random() % 4);
      const Cron cron = Cron::Parse(fmt::format("*/{} 1-{} * * *", step, last_hour)).value();
      const Time first = ParseTime(from).value();
      absl::CivilMinute reached = absl::ToCivilMinute(absl::FromChrono(first), zone);
      for (Time time = first + 1min; time < first + 48h; time += 1min) {
        bool fires = false;
        while (reached < absl::ToCivilMinute(absl::FromChrono(time), zone)) {
          ++reached;
          fires |=
              reached.minute() % step == 0 && reached.hour() >= 1 && reached.hour() <= last_hour;
        }
        ASSERT_EQ(cron.NextAfter(time - 1s, zone) == time, fires)
            << name << " " << FormatTime(time);
      }
    }
  }
}

}  // namespace
}  // namespace berth::api
