#pragma once

#include <functional>
#include <string>

#include "base/result.h"
#include "scheduler/config/configuration.h"

namespace berth::cli {

// Reads the file that --config names, whose warnings go to `warn`, or else to the log. An empty
// path adds no profile.
Result<scheduler::Configuration> LoadConfigurationFile(
    const std::string& path, const std::function<void(const std::string&)>& warn = {});

}  // namespace berth::cli
