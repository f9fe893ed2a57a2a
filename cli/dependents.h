#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "cli/remover.h"

namespace berth::cli {

// A line for each workload or bare pod whose schedulerName is `berth` or a SchedulerProfile's name.
Result<std::vector<std::string>> FindDependents(Remover& cluster);

}  // namespace berth::cli
