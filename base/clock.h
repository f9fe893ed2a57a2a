#pragma once

#include <chrono>
#include <optional>

namespace berth {

using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;

// The wall clock. Pure logic never calls this: it takes the time as an argument.
inline Time Now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

inline double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// Of two deadlines that may be unset.
inline std::optional<Time> Earliest(std::optional<Time> a, std::optional<Time> b) {
  return !b || (a && *a < *b) ? a : b;
}

}  // namespace berth
