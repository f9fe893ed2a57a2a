#pragma once

#include <optional>
#include <string_view>

#include "api/string_map.h"
#include "base/clock.h"
#include "base/result.h"

// The annotations that keep a deleted pod's room for its replacement.
namespace berth::api {

inline constexpr std::string_view kHoldKey = "berth.dev/hold";

// Godel's names for the same.
inline constexpr std::string_view kGodelHoldKey = "godel.bytedance.com/reservation";
inline constexpr std::string_view kGodelTtlKey = "godel.bytedance.com/reservation-ttl";
inline constexpr std::string_view kGodelIndexKey = "godel.bytedance.com/reservation-index";

// For how long these annotations ask for a hold. Nothing if they don't say; zero if they decline.
Result<std::optional<Duration>> HoldOnDelete(const StringMap& annotations);

// The key by which a pod owns slots, or an empty one.
std::string_view PlaceholderOf(const StringMap& annotations);

}  // namespace berth::api
