#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>

#include "base/clock.h"
#include "base/result.h"
#include "e2e/lab/process.h"

namespace berth::lab {

// Generous, since it only bounds how long a failure takes on a busy machine.
inline constexpr Duration kPatience = std::chrono::seconds(90);

// Polls until `condition` holds, and says whether it came to.
bool WaitUntil(const std::function<bool()>& condition, Duration timeout = kPatience);

// Polls until `probe` succeeds. Fails with the end of `log` if the server exits or takes too long.
Result<> WaitUntilServing(const Process& server, const std::filesystem::path& log,
                          const std::function<Result<>()>& probe);

}  // namespace berth::lab
