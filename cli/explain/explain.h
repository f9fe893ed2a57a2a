#pragma once

#include <string>
#include <vector>

#include "cli/exit_code.h"
#include "cli/model/simulation_input.h"

namespace berth::cli {

struct ExplainOptions {
  InputOptions input;
  std::vector<std::string> subject;  // KIND/NAME, KIND and NAME, or a pod's name.
  bool all_namespaces = false;
  std::string output;
};

// `berth explain`. It succeeds whatever the verdict.
Result<ExitCode> Explain(const ExplainOptions& options, const Console& console);

}  // namespace berth::cli
