#include "controllers/reservation/events.h"

#include <gmock/gmock.h>

namespace berth::reservation {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

api::Reservation::Status HeldOn(const std::string& node) {
  return {.phase = api::Reservation::Phase::kHeld, .size = {{"cpu", 2000}}, .slots = {{0, node}}};
}

std::vector<std::string> Told(const api::Reservation::Status& before,
                              const api::Reservation::Status& after) {
  std::vector<std::string> lines;
  for (const kube::Event& event : EventsOf(before, after)) {
    const bool warning = event.type == kube::Event::Type::kWarning;
    lines.push_back((warning ? "! " : "") + event.reason + ": " + event.note);
  }
  return lines;
}

TEST(ReservationEvents, AMoveTellsOfBothNodes) {
  EXPECT_THAT(Told(HeldOn("a"), HeldOn("b")),
              ElementsAre("Released: Gave up room on a", "Held: Holding cpu=2 per slot on b"));
}

TEST(ReservationEvents, AProblemIsToldOnceThoughItsNumbersChange) {
  const api::Reservation::Status first{.conditions = {{"Ready", "False", "Unschedulable", "0/1"}}};
  const api::Reservation::Status later{.conditions = {{"Ready", "False", "Unschedulable", "0/2"}}};
  EXPECT_THAT(Told({}, first), ElementsAre("! Unschedulable: 0/1"));
  EXPECT_THAT(Told(first, later), IsEmpty());
}

TEST(ReservationEvents, AStrangerIsToldOfThoughTheSlotMovedAtOnce) {
  const api::Reservation::Status moved{.conditions = {{"Degraded", "False", "Recovered", "on a"}}};
  EXPECT_THAT(Told({}, moved), ElementsAre("! Degraded: on a"));
  EXPECT_THAT(Told(moved, moved), IsEmpty());
}

TEST(ReservationEvents, ExpiryIsNoWarning) {
  const api::Reservation::Status expired{.phase = api::Reservation::Phase::kExpired,
                                         .conditions = {{"Ready", "False", "Expired", "at noon"}}};
  EXPECT_THAT(Told(HeldOn("a"), expired), ElementsAre("Expired: at noon"));
}

}  // namespace
}  // namespace berth::reservation
