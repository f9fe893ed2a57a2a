#include <algorithm>
#include <cstdio>
#include <vector>

#include "base/text.h"
#include "testing/simulation/simulation.h"

namespace berth::scheduler::simulation {
namespace {

constexpr int kMostFailures = 20;

std::string TotalsOfHolds(const Totals& it) {
  return fmt::format(
      "{} top-ups from another slot, {} adoptions, {} holds on delete, {} for gangs, {} lulls, {} "
      "rests, {} of "
      "them with a Reservation at its quota",
      it.top_ups, it.adoptions, it.holds_on_delete, it.gatherings, it.lulls, it.rests,
      it.rests_at_quota);
}

std::string TotalsOfTheCalendar(const Totals& it) {
  return fmt::format(
      "{} clock steps, {} pods backfilled, {} borrowers, {} evictions, {} windows Ready at their "
      "start, {} soon after it, {} promises taken back",
      it.clock_steps, it.backfilled, it.borrowers, it.evictions, it.windows_on_time,
      it.windows_soon_after, it.promises_taken_back);
}

int RunSeeds(Play play, int64_t first, int64_t last, bool traced) {
  Totals totals;
  int failures = 0;
  int64_t seed = first;
  for (; seed <= last && failures < kMostFailures; ++seed) {
    const Result<> verdict = RunSeed(play, seed, traced, totals);
    if (verdict) continue;
    fmt::print("{}\n", verdict.error().message);
    ++failures;
  }
  fmt::print(
      "{} of {} seeds failed. {} steps, {} Bindings, {} of them claims, {} preemptions, {} shield "
      "pods, {} refusals by the guard, {} groups formed, {} failovers, ",
      failures, seed - first, totals.steps, totals.bindings, totals.claims, totals.preemptions,
      totals.shield_pods, totals.guard_refusals, totals.groups_formed, totals.failovers);
  fmt::print("{}.\n", play == Play::kHolds ? TotalsOfHolds(totals) : TotalsOfTheCalendar(totals));
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace berth::scheduler::simulation

int main(int argc, char** argv) {
  using berth::scheduler::simulation::kPlayNames;
  const auto* const play = std::ranges::find(kPlayNames, argc == 3 ? argv[1] : "");
  const std::vector<std::string_view> range = berth::Split(argc == 3 ? argv[2] : "", '-');
  const std::optional<int64_t> first = berth::ParseInteger(range.front());
  const std::optional<int64_t> last = berth::ParseInteger(range.back());
  if (play == kPlayNames.end() || range.size() > 2 || !first || !last || *first > *last) {
    fmt::print(stderr,
               "Usage: berth-simulation holds|calendar FIRST-LAST, or one SEED to trace it\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // So that a crash loses none of the trace.
  return berth::scheduler::simulation::RunSeeds(
      static_cast<berth::scheduler::simulation::Play>(play - kPlayNames.begin()), *first, *last,
      range.size() == 1);
}
