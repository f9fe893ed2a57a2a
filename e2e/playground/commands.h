#pragma once

// The subcommands of berth-lab. Each returns its exit code.

#include <filesystem>

#include "base/result.h"
#include "e2e/playground/playground.h"

namespace berth::lab {

// Runs `command` in a playground that lasts as long as it does, and passes on its exit code.
Result<int> RunInPlayground(const PlaygroundOptions& options, const Arguments& command);

// Leaves a playground running in the background, and writes `state`/env for a shell to source.
Result<int> Up(const PlaygroundOptions& options, const std::filesystem::path& state);

// Stops that playground, if there is one, and waits until it has gone.
Result<int> Down(const std::filesystem::path& state);

}  // namespace berth::lab
