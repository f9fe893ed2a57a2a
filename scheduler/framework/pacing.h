#pragma once

#include <algorithm>
#include <cstdint>

#include "base/clock.h"

// A pass over many things for each event about one of them costs their square. So such a pass is
// put off for a moment, and the events that come meanwhile share it.
namespace berth::scheduler {

inline constexpr Duration kLongestPauseOfAPass = std::chrono::milliseconds(50);

// None if they are few.
inline Duration PauseOfAPassOver(int64_t things) {
  constexpr int64_t kFew = 64;
  constexpr Duration kForEach = std::chrono::microseconds(50);
  return things <= kFew ? Duration() : std::min(things * kForEach, kLongestPauseOfAPass);
}

}  // namespace berth::scheduler
