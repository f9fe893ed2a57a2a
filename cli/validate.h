#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "cli/exit_code.h"

namespace berth::cli {

struct ValidateOptions {
  std::vector<std::string> paths;
  std::string output = "text";  // or json
};

// `berth validate`: admission's checks, with no cluster. One bad file never hides the others.
ExitCode Validate(const ValidateOptions& options, std::ostream& out, std::ostream& err);

}  // namespace berth::cli
