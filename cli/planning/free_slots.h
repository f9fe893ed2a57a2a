#pragma once

#include "cli/planning/capacity.h"

namespace berth::cli {

// `berth capacity --placeholder KEY`: in every namespace, unless one is chosen.
void PrintFreeSlots(const scheduler::Cluster& cluster, const CapacityOptions& options, Time now,
                    const Console& console);

}  // namespace berth::cli
