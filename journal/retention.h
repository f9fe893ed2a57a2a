#pragma once

#include <cstdint>

#include "base/clock.h"

namespace berth::journal {

// The oldest records go once either is passed.
struct Retention {
  Duration age = std::chrono::days(90);
  int64_t bytes = 256 << 20;
};

}  // namespace berth::journal
