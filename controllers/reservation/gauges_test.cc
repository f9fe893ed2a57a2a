#include "controllers/reservation/gauges.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace berth::reservation {
namespace {

TEST(Gauges, FollowABookingThatLendsThroughItsWindow) {
  kube::Metrics metrics;
  Gauges gauges(metrics);
  api::Reservation stored{.meta = {.ns = "ml"}};
  const auto after = [&](api::Reservation::Status status) {
    gauges.Count(stored, -1);
    stored.status = std::move(status);
    gauges.Count(stored, +1);
    const std::string text = metrics.Render();
    std::vector<std::string> lines;
    constexpr std::string_view kPrefix = "berth_reservation_";
    for (std::string_view line : Split(text, '\n')) {
      if (!line.starts_with(kPrefix)) continue;
      line.remove_prefix(kPrefix.size());
      lines.push_back(fmt::format("{} {}", Split(line, '{')[0], Split(line, ' ')[1]));
    }
    return lines;
  };
  const auto cores = [](int64_t count) { return api::Resources{{"cpu", count * 1000}}; };
  const api::Reservation::Booking::Terms terms{.count = 2, .size = cores(4)};

  EXPECT_THAT(after({.booking = {{terms, {"a", "b"}}}, .lent = cores(6)}),
              testing::UnorderedElementsAre("booked 8", "lent 6"));
  EXPECT_THAT(after({.booking = {{terms}},
                     .lent = cores(3),
                     .slots = {{.size = cores(4)}, {.size = cores(4)}},
                     .usage = {{1, cores(4)}, {}}}),
              testing::UnorderedElementsAre("booked 0", "lent 3", "held 8", "claimed 4", "idle 1"));
  EXPECT_THAT(after({}), testing::IsEmpty());
}

}  // namespace
}  // namespace berth::reservation
