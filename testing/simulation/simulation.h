#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/result.h"

// Runs the real Engine in a modelled cluster, on a simulated clock. The seed decides everything.
namespace berth::scheduler::simulation {

// Rounds of churn and of every fault, that each end in rest; or a calendar, whose every yes is
// followed to its start.
enum class Play { kHolds, kCalendar };
inline constexpr std::array<std::string_view, 2> kPlayNames = {"holds", "calendar"};

// How much has been put to the test.
struct Totals {
  int64_t steps = 0;
  int64_t bindings = 0;
  int64_t claims = 0;
  int64_t top_ups = 0;  // Claims that took room from another slot too.
  int64_t adoptions = 0;
  int64_t preemptions = 0;
  int64_t holds_on_delete = 0;
  int64_t gatherings = 0;  // Reservations that were made for gangs.
  int64_t groups_formed = 0;
  int64_t shield_pods = 0;
  int64_t guard_refusals = 0;
  int64_t rests_at_quota = 0;
  int64_t failovers = 0;
  int64_t lulls = 0;
  int64_t rests = 0;

  int64_t windows_on_time = 0;
  int64_t windows_soon_after = 0;  // Booked at the last moment, or excused.
  int64_t promises_taken_back = 0;
  int64_t backfilled = 0;
  int64_t borrowers = 0;
  int64_t evictions = 0;
  int64_t clock_steps = 0;

  bool operator==(const Totals&) const = default;
};

// Adds to `totals`. A failure names the seed, the check and how to replay it, and a crash prints
// the same. With `traced`, all that happens goes to standard output.
Result<> RunSeed(Play play, uint64_t seed, bool traced, Totals& totals);

}  // namespace berth::scheduler::simulation
