#pragma once

#include <cstdint>
#include <string_view>

#include "api/field_error.h"
#include "api/meta.h"
#include "base/result.h"

namespace berth::api {

// All rates are in bits per second.
inline constexpr int64_t kMinBandwidth = 1'000;
inline constexpr int64_t kMaxBandwidth = 1'000'000'000'000'000;

inline constexpr std::string_view kNodeBandwidthKey = "berth.dev/bandwidth";

struct Bandwidth {
  // Each is 0 if neither is stated; otherwise one defaults to the other.
  struct Direction {
    int64_t request = 0;
    int64_t limit = 0;

    bool operator==(const Direction&) const = default;
  };

  Direction egress;
  Direction ingress;
  FieldErrors errors;  // What is valid beside them still counts.

  bool operator==(const Bandwidth&) const = default;
};

Result<int64_t> ParseBandwidth(std::string_view text);

Bandwidth PodBandwidth(const StringMap& annotations);

// Whether PodBandwidth reads this annotation.
bool IsPodBandwidthKey(std::string_view key);

// From the node's annotation, else its label; 0 if it has neither.
Result<int64_t> NodeBandwidth(const ObjectMeta& node);

}  // namespace berth::api
