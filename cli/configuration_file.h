#pragma once

#include <string>

#include "base/result.h"
#include "scheduler/config/configuration.h"

namespace berth::cli {

// Reads the file that --config names, and logs its warnings. An empty path adds no profile.
Result<scheduler::Configuration> LoadConfigurationFile(const std::string& path);

}  // namespace berth::cli
