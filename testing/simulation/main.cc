#include <cstdio>
#include <vector>

#include "base/text.h"
#include "testing/simulation/simulation.h"

namespace berth::scheduler::simulation {
namespace {

constexpr int kMostFailures = 20;

int RunSeeds(int64_t first, int64_t last, bool traced) {
  Totals totals;
  int failures = 0;
  int64_t seed = first;
  for (; seed <= last && failures < kMostFailures; ++seed) {
    const Result<> verdict = RunSeed(seed, traced, totals);
    if (verdict) continue;
    fmt::print("{}\n", verdict.error().message);
    ++failures;
  }
  fmt::print(
      "{} of {} seeds failed. {} steps, {} Bindings, {} of them claims, {} with a loan, {} "
      "adoptions, {} preemptions, {} holds on delete, {} shield pods, {} refusals by the guard, {} "
      "failovers, {} lulls, {} rests, {} of them with a Reservation at its quota.\n",
      failures, seed - first, totals.steps, totals.bindings, totals.claims, totals.loans,
      totals.adoptions, totals.preemptions, totals.holds_on_delete, totals.shield_pods,
      totals.guard_refusals, totals.failovers, totals.lulls, totals.rests, totals.rests_at_quota);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace berth::scheduler::simulation

int main(int argc, char** argv) {
  const std::vector<std::string_view> range = berth::Split(argc == 2 ? argv[1] : "", '-');
  const std::optional<int64_t> first = berth::ParseInteger(range.front());
  const std::optional<int64_t> last = berth::ParseInteger(range.back());
  if (range.size() > 2 || !first || !last || *first > *last) {
    fmt::print(stderr, "Usage: berth-simulation FIRST-LAST, or one SEED to trace it\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // So that a crash loses none of the trace.
  return berth::scheduler::simulation::RunSeeds(*first, *last, range.size() == 1);
}
