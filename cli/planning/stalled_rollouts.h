#pragma once

#include <map>
#include <string>

#include "cli/model/simulation_input.h"

namespace berth::cli {

// The new pods of the rollouts that have no room to start, by key, each with the reason.
std::map<std::string, std::string> FindStalledRollouts(const SimulationInput& input);

}  // namespace berth::cli
