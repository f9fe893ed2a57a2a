#include "scheduler/devices/cel/amount.h"

#include <cstdlib>
#include <limits>
#include <string>

namespace berth::cel {

Amount::Amount(api::Quantity value, bool is_spelt_as_integer) : value_(value) {
  // From about 93Ti on, some binary spellings are stored as decimals.
  constexpr int64_t kAlwaysStoredAsInteger = 100'000'000'000'000;
  is_surely_integer_ =
      is_spelt_as_integer && is_whole() && std::abs(value.Units()) < kAlwaysStoredAsInteger;
}

std::optional<Amount> Amount::Parse(std::string_view text) {
  const Result<api::Quantity> value = api::Quantity::Parse(text);
  if (!value) return std::nullopt;
  return Amount(*value, text.find_first_of(".numeEP") == std::string_view::npos);
}

bool Amount::is_saturated() const {
  return std::abs(value_.Units()) == std::numeric_limits<int64_t>::max();
}

Amount Amount::operator+(const Amount& other) const {
  api::Quantity total = value_;
  total += other.value_;
  Amount sum(total, is_surely_integer_ && other.is_surely_integer_);
  sum.is_sum_ = true;
  return sum;
}

Amount Amount::operator-() const {
  const std::string text = value_.ToString();
  return {api::Quantity::Parse(text.starts_with('-') ? text.substr(1) : "-" + text).value(),
          is_surely_integer_};
}

}  // namespace berth::cel
