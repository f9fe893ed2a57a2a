#pragma once

#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/result.h"

namespace berth::api {

// The last that RFC 3339 can write.
inline constexpr Time kLastTime =
    std::chrono::sys_days(std::chrono::year(10000) / 1 / 1) - Duration(1);

// RFC 3339, with any offset and fraction.
Result<Time> ParseTime(std::string_view text);

// RFC 3339 in UTC and whole seconds, as most Kubernetes fields have it.
std::string FormatTime(Time time);

// With exactly six fraction digits, as Leases and Events require.
std::string FormatMicroTime(Time time);

// Go's syntax, such as 90s or 1h30m. For fields that other programs read too.
Result<Duration> ParseGoDuration(std::string_view text);

// Go's syntax and days of 24 hours, such as 7d or 1d12h. For Berth's own fields and flags.
Result<Duration> ParseDuration(std::string_view text);

}  // namespace berth::api
