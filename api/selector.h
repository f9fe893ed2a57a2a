#pragma once

#include <string>
#include <vector>

#include "api/string_map.h"

namespace berth::api {

// One test of one label.
struct Requirement {
  enum class Operator { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

  std::string key;
  Operator op = Operator::kIn;
  std::vector<std::string> values;

  // `value` is null if the label is absent.
  bool Accepts(const std::string* value) const;
  auto operator<=>(const Requirement&) const = default;
};

// All requirements must hold, so an empty selector matches everything.
struct LabelSelector {
  std::vector<Requirement> requirements;

  static LabelSelector Exactly(const StringMap& labels);
  bool Matches(const StringMap& labels) const;
  auto operator<=>(const LabelSelector&) const = default;
};

}  // namespace berth::api
