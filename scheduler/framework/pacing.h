#pragma once

#include <algorithm>
#include <cstdint>

#include "base/clock.h"

// A pass over many things for each event about one of them costs their square. So such a pass is
// put off for a moment, and the events that come meanwhile share it.
namespace berth::scheduler {

inline constexpr Duration kLongestPauseOfAPass = std::chrono::milliseconds(250);

// None if they are few.
inline Duration PauseOfAPassOver(int64_t things, int64_t steps_for_each = 1) {
  constexpr int64_t kFew = 64;
  constexpr Duration kForAStep = std::chrono::microseconds(50);
  return things <= kFew ? Duration()
                        : std::min(things * steps_for_each * kForAStep, kLongestPauseOfAPass);
}

}  // namespace berth::scheduler
