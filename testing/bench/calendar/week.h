#pragma once

#include <cstdint>

namespace berth::scheduler::bench {

// Replays one week's arrivals with plain holds, with backfill, and with lending too, and prints
// what became of the GPUs in each.
void ReplayWeek(uint64_t seed);

}  // namespace berth::scheduler::bench
