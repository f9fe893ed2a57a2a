#include "controllers/reservation/readiness_gauges.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace berth::reservation {
namespace {

TEST(ReadinessGauges, FollowAReservationFromBeforeItsStartToItsEnd) {
  using enum api::Reservation::Phase;
  kube::Metrics metrics;
  api::Reservation stored{.meta = {.ns = "shop", .name = "web"}, .spec = {.count = 3}};
  const auto after = [&](api::Reservation::Status status, const std::string& reason) {
    const api::Reservation old = stored;
    stored.status = std::move(status);
    stored.status.conditions = {{"Ready", reason == "Held" ? "True" : "False", reason}};
    ShowReadiness(&old, &stored, metrics);
    const std::string text = metrics.Render();
    std::vector<std::string> lines;
    for (const std::string_view line : Split(text, '\n')) {
      if (line.starts_with("berth_reservation_")) lines.emplace_back(line);
    }
    return lines;
  };
  const std::string ready = R"(berth_reservation_ready{name="web",namespace="shop",reason=)";
  const std::string lacks = R"(berth_reservation_slots_short{name="web",namespace="shop"} )";
  const api::Reservation::Slot spent{.pod_uid = "1"};

  EXPECT_THAT(after({.phase = kUpcoming}, "Upcoming"),
              testing::ElementsAre(ready + R"("Upcoming"} 0)"));
  EXPECT_THAT(
      after({.held = 1, .claimed = 1, .slots = {spent, {}, {.gathering = true}}}, "Gathering"),
      testing::UnorderedElementsAre(ready + R"("Gathering"} 0)", lacks + "1"));
  EXPECT_THAT(after({.phase = kHeld, .held = 2, .claimed = 1, .slots = {spent, {}, {}}}, "Held"),
              testing::UnorderedElementsAre(ready + R"("Held"} 1)", lacks + "0"));
  EXPECT_THAT(after({.held = 2, .claimed = 2, .slots = {{}, {}}}, "Unschedulable"),
              testing::Contains(lacks + "1"))
      << "a Pool's slots in use are not spent";
  EXPECT_THAT(after({.phase = kExpired}, "Expired"), testing::IsEmpty());
}

TEST(ReadinessGauges, OnlyABookedWindowThatHasOpenedCanBeLate) {
  using enum api::Reservation::Phase;
  using testing::HasSubstr;
  const auto series = [](api::Reservation::Phase phase, const std::string& booked) {
    api::Reservation it{.meta = {.ns = "ml", .name = "train"}, .spec = {.count = 5, .firm = true}};
    it.status = {.phase = phase,
                 .conditions = {{"Ready", "False", "Shielding"}, {"Booked", booked}}};
    if (booked == "True") it.status.booking = {{.count = 2}};
    kube::Metrics metrics;
    ShowReadiness(nullptr, &it, metrics);
    return metrics.Render();
  };
  const auto is_quiet = AllOf(Not(HasSubstr("berth_booking_ready")), Not(HasSubstr("slots_short")));
  EXPECT_THAT(series(kUpcoming, "True"), AllOf(is_quiet, HasSubstr(R"(reason="Upcoming")")));
  EXPECT_THAT(series(kPending, "False"), AllOf(is_quiet, HasSubstr(R"(reason="NotBooked")")));
  EXPECT_THAT(series(kPending, "True"),
              AllOf(HasSubstr(R"(berth_booking_ready{name="train",namespace="ml"} 0)"),
                    HasSubstr(R"(slots_short{name="train",namespace="ml"} 2)")));
}

}  // namespace
}  // namespace berth::reservation
