#include "cli/planning/reserve_options.h"

#include <gmock/gmock.h>

namespace berth::cli {
namespace {

TEST(ReserveFlags, ForTakesAWorkloadAndALengthInEitherOrder) {
  const ReserveOptions it = ReserveOptions{.purposes = {"12h", "job/train"}}.Resolved().value();
  EXPECT_EQ(it.workload, "job/train");
  EXPECT_EQ(it.ttl, "12h");
}

TEST(ReserveFlags, OnlyAFirmBookingOfAStatedLengthEvictsUnasked) {
  const auto at_end = [](ReserveOptions options) {
    options.workload = "job/train";
    return options.Resolved().value().at_end;
  };
  EXPECT_EQ(at_end({.ttl = "12h", .firm = true}), "Evict");
  EXPECT_EQ(at_end({.ttl = "12h", .firm = true, .at_end = "Keep"}), "Keep");
  EXPECT_EQ(at_end({.ttl = "0s", .firm = true}), "");
  EXPECT_EQ(at_end({.firm = true}), "");
  EXPECT_EQ(at_end({.ttl = "12h"}), "");
}

TEST(ReserveFlags, ThoseThatDisagreeAreNamed) {
  using testing::HasSubstr;
  const auto complaint = [](const ReserveOptions& options) {
    const Result<ReserveOptions> resolved = options.Resolved();
    return resolved ? "" : resolved.error().message;
  };
  EXPECT_THAT(complaint({.purposes = {"12h"}}), HasSubstr("--for KIND/NAME or --resources"));
  EXPECT_THAT(complaint({.purposes = {"job/a", "12hours"}}), HasSubstr(R"(--for "12hours")"));
  EXPECT_THAT(complaint({.purposes = {"job/a", "1h"}, .ttl = "2h"}), HasSubstr("only one length"));
  EXPECT_THAT(complaint({.resources = "cpu=1"}), HasSubstr("needs a --name"));
  EXPECT_THAT(complaint({.workload = "job/a", .start_at = "earliest"}), HasSubstr("needs --firm"));
  EXPECT_THAT(complaint({.workload = "job/a", .start_at = "soon"}), HasSubstr("--start: "));
}

}  // namespace
}  // namespace berth::cli
