#pragma once

#include "cli/exit_code.h"

namespace berth::cli {

// `berth pause`: what a shield runs, so that a cluster needs no second image.
ExitCode Pause();

}  // namespace berth::cli
