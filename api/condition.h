#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"

namespace berth::api {

struct Condition {
  std::string type;
  std::string status;  // "True", "False" or "Unknown"
  std::string reason;
  std::string message;
  int64_t observed_generation = 0;
  Time last_transition;

  bool IsTrue() const { return status == "True"; }
  bool operator==(const Condition&) const = default;
};

using Conditions = std::vector<Condition>;

const Condition* FindCondition(const Conditions& conditions, std::string_view type);

// Adds or replaces by type. The transition time moves only with the status, so that setting the
// same condition twice changes nothing and causes no write.
void SetCondition(Conditions& conditions, Condition condition, Time now);

}  // namespace berth::api
