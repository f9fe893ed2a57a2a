#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scheduler/framework/cycle.h"
#include "scheduler/plugins/load_scores.h"

namespace berth::scheduler {

// An entry of `resources` in the args of the plugins that score by resources.
struct ScoredResource {
  std::string name;
  int64_t weight = 1;

  void Describe(ArgsVisitor& args);
};

inline std::vector<ScoredResource> CpuAndMemory() { return {{"cpu"}, {"memory"}}; }

enum class Requests { kAsStated, kPadded };

// Leaves out extended resources that the pod doesn't ask for.
std::vector<Load> LoadsOf(const Cycle& cycle, const std::vector<ScoredResource>& resources,
                          Requests requests);

}  // namespace berth::scheduler
