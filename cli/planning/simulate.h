#pragma once

#include "cli/exit_code.h"
#include "cli/model/scene.h"

namespace berth::cli {

struct SimulateOptions {
  SceneOptions scene;
  std::string output;
};

// `berth simulate`. It fails if anything in the files is invalid or doesn't fit.
Result<ExitCode> Simulate(const SimulateOptions& options, const Console& console);

}  // namespace berth::cli
