#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace berth::chaos {

struct RunOptions {
  int minutes = 10;
  int faults = 50;                // It goes on until there have been this many, too.
  bool calm = false;              // No faults: it follows the leader's memory instead.
  std::vector<std::string> only;  // Kinds of fault. All of them, if empty.
  unsigned seed = 1;
};

// Prints what happens. Fails on any violation or leak. Times and memory are only reported.
Result<> Run(const RunOptions& options);

}  // namespace berth::chaos
