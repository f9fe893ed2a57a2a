#pragma once

#include <string>
#include <vector>

#include "e2e/bench/workload.h"

namespace berth::bench {

struct Comparison {
  Size size;
  int runs = 3;
  std::vector<std::string> workloads;  // All of them, if empty.
  bool alone = false;                  // Berth only.
  std::string json_file;
  std::string chart_file;
};

// Runs the trials, with a line for each on standard error, and then prints the tables.
Result<> Compare(const Comparison& comparison);

}  // namespace berth::bench
