#pragma once

#include "cli/exit_code.h"
#include "cli/model/simulation_input.h"

namespace berth::cli {

struct CapacityOptions {
  InputOptions input;
  std::vector<std::string> nodes;  // Otherwise all.
  std::string placeholder;
  std::string output;
  api::LabelSelector selector;  // Of nodes.
};

// `berth capacity`.
Result<ExitCode> Capacity(const CapacityOptions& options, const Console& console);

}  // namespace berth::cli
