#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "api/quantity.h"

namespace berth::cel {

// A quantity as CEL has it. Whether Kubernetes calls one an integer depends on how it stores it:
// 1000m, 1.5Gi and 1Pi are not. So this keeps track of when that is certain.
class Amount {
 public:
  static std::optional<Amount> Parse(std::string_view text);
  explicit Amount(api::Quantity canonical) : Amount(canonical, true) {}

  api::Quantity value() const { return value_; }
  bool is_whole() const { return api::Quantity::FromUnits(value_.Units()) == value_; }
  bool is_surely_integer() const { return is_surely_integer_; }
  bool is_sum() const { return is_sum_; }
  bool is_saturated() const;  // Kubernetes' value may be larger.

  Amount operator+(const Amount& other) const;
  Amount operator-() const;

 private:
  Amount(api::Quantity value, bool is_spelt_as_integer);

  api::Quantity value_;
  bool is_surely_integer_;
  bool is_sum_ = false;
};

}  // namespace berth::cel
