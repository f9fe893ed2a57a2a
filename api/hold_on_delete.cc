#include "api/hold_on_delete.h"

#include <algorithm>

#include "api/reservation.h"
#include "api/time.h"
#include "base/text.h"

namespace berth::api {

Result<std::optional<Duration>> HoldOnDelete(const StringMap& annotations) {
  if (const std::string* text = Find(annotations, kHoldKey)) {
    const Result<Duration> duration = ParseDuration(*text);
    if (duration && *duration >= Duration::zero()) return *duration;
    return Fail("Invalid value: {}: must be a duration such as 90s or 5m", Quote(*text));
  }
  if (Get(annotations, kGodelHoldKey) != "true") return std::nullopt;

  // As in Godel, a time that makes no sense gives way to the default.
  constexpr int64_t kDefaultSeconds = 60;
  constexpr int64_t kMostSeconds = int64_t{1} << 31;
  const int64_t seconds = ParseInteger(Get(annotations, kGodelTtlKey)).value_or(0);
  return std::chrono::seconds(seconds > 0 ? std::min(seconds, kMostSeconds) : kDefaultSeconds);
}

std::string_view PlaceholderOf(const StringMap& annotations) {
  const std::string_view key = Get(annotations, kPlaceholderKey);
  return key.empty() ? Get(annotations, kGodelIndexKey) : key;
}

}  // namespace berth::api
