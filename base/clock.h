#pragma once

#include <chrono>

namespace berth {

using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;

// The wall clock. Pure logic never calls this: it takes the time as an argument.
inline Time Now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

inline double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace berth
