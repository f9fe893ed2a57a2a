#pragma once

#include "cli/exit_code.h"
#include "cli/model/simulation_input.h"

namespace berth::cli {

struct SimulateOptions {
  InputOptions input;
  std::string output;
};

// `berth simulate`. It fails if anything in the files is invalid or doesn't fit.
Result<ExitCode> Simulate(const SimulateOptions& options, const Console& console);

}  // namespace berth::cli
