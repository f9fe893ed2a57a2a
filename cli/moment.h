#pragma once

#include <string_view>

#include <absl/time/time.h>

#include "base/clock.h"
#include "base/result.h"

namespace berth::cli {

// A time as people type it: RFC 3339, or in `zone` a date with or without a time of day.
Result<Time> ParseMoment(std::string_view text, const absl::TimeZone& zone);

}  // namespace berth::cli
