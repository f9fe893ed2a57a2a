#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace berth::api {

// A Kubernetes quantity such as 500m, 4Gi or 1e3. Exact to a billionth, rounded away from zero
// beyond that, and saturating at the range of int64. Compare quantities, never their text.
class Quantity {
 public:
  Quantity() = default;
  static Result<Quantity> Parse(std::string_view text);
  static Quantity FromUnits(int64_t units) { return Quantity(Nanos{units} * 1'000'000'000); }
  static Quantity FromMillis(int64_t millis) { return Quantity(Nanos{millis} * 1'000'000); }

  // Both round away from zero, as Kubernetes does.
  int64_t Units() const { return DividedBy(1'000'000'000); }
  int64_t Millis() const { return DividedBy(1'000'000); }
  double Approximate() const { return static_cast<double>(nanos_) / 1e9; }

  // The shortest exact spelling.
  std::string ToString() const;

  Quantity& operator+=(Quantity other);
  auto operator<=>(const Quantity&) const = default;

 private:
  using Nanos = __int128_t;
  explicit Quantity(Nanos nanos) : nanos_(nanos) {}
  int64_t DividedBy(int64_t divisor) const;

  Nanos nanos_ = 0;
};

}  // namespace berth::api
