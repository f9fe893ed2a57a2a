#include "cli/moment.h"

#include <gmock/gmock.h>

#include "api/cron.h"
#include "api/time.h"

namespace berth::cli {
namespace {

TEST(Moment, IsInTheZoneUnlessItHasAnOffset) {
  const auto in_berlin = [](std::string_view text) {
    return ParseMoment(text, api::FindTimeZone("Europe/Berlin").value())
        .map(api::FormatTime)
        .value_or("refused");
  };
  EXPECT_EQ(in_berlin("2027-02-01T08:00:00Z"), "2027-02-01T08:00:00Z");
  EXPECT_EQ(in_berlin("2027-02-01T08:00:30"), "2027-02-01T07:00:30Z");
  EXPECT_EQ(in_berlin("2027-07-01 08:00"), "2027-07-01T06:00:00Z");
  EXPECT_EQ(in_berlin("2027-02-01"), "2027-01-31T23:00:00Z");
  EXPECT_EQ(in_berlin("2027-03-28T02:30"), "2027-03-28T01:00:00Z") << "the end of the gap";
  for (const char* text : {"", "08:00", "2027-02-30", "tomorrow"}) {
    EXPECT_EQ(in_berlin(text), "refused") << text;
  }
}

}  // namespace
}  // namespace berth::cli
