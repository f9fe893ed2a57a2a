#pragma once

#include <cstdint>

#include "base/result.h"

// Runs the real Engine in a modelled cluster, on a simulated clock, through rounds of churn and
// faults that each end in rest. The seed decides everything.
namespace berth::scheduler::simulation {

// How much has been put to the test.
struct Totals {
  int64_t steps = 0;
  int64_t bindings = 0;
  int64_t claims = 0;
  int64_t loans = 0;  // Claims that took room from another slot too.
  int64_t adoptions = 0;
  int64_t preemptions = 0;
  int64_t holds_on_delete = 0;
  int64_t shield_pods = 0;
  int64_t guard_refusals = 0;
  int64_t rests_at_quota = 0;
  int64_t failovers = 0;
  int64_t lulls = 0;
  int64_t rests = 0;

  bool operator==(const Totals&) const = default;
};

// Adds to `totals`. A failure names the seed, the check and how to replay it, and a crash prints
// the same. With `traced`, all that happens goes to standard output.
Result<> RunSeed(uint64_t seed, bool traced, Totals& totals);

}  // namespace berth::scheduler::simulation
