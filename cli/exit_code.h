#pragma once

namespace berth::cli {

// Scripts rely on these.
enum class ExitCode { kSuccess = 0, kFailure = 1, kWrongCall = 2 };

}  // namespace berth::cli
