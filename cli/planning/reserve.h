#pragma once

#include "base/result.h"
#include "cli/exit_code.h"
#include "cli/output/console.h"
#include "cli/planning/reserve_options.h"

namespace berth::cli {

// `berth reserve`.
Result<ExitCode> Reserve(const ReserveOptions& flags, const Console& console);

}  // namespace berth::cli
