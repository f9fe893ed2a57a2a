#include "api/quantity.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <ranges>

#include <fmt/format.h>

#include "base/text.h"

namespace berth::api {
namespace {

constexpr int64_t kMaxUnits = std::numeric_limits<int64_t>::max();
constexpr __int128_t kMaxNanos = __int128_t{kMaxUnits} * 1'000'000'000;

constexpr std::array<std::string_view, 10> kDecimalSuffixes = {"n", "u", "m", "",  "k",
                                                               "M", "G", "T", "P", "E"};
constexpr std::array<std::string_view, 7> kBinarySuffixes = {"",   "Ki", "Mi", "Gi",
                                                             "Ti", "Pi", "Ei"};

// What a suffix multiplies by: 10^tens * 1024^kibis.
struct Scale {
  int64_t tens = 0;
  int64_t kibis = 0;
};

std::optional<Scale> ParseSuffix(std::string_view suffix) {
  if (const auto* at = std::ranges::find(kDecimalSuffixes, suffix); at != kDecimalSuffixes.end()) {
    return Scale{.tens = 3 * (at - kDecimalSuffixes.begin()) - 9};
  }
  if (const auto* at = std::ranges::find(kBinarySuffixes, suffix); at != kBinarySuffixes.end()) {
    return Scale{.kibis = at - kBinarySuffixes.begin()};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const std::optional<int64_t> exponent = ParseInteger(suffix.substr(1));
  if (!exponent) return std::nullopt;
  return Scale{.tens = std::clamp<int64_t>(*exponent, INT32_MIN, INT32_MAX)};
}

// Long multiplication keeps any number of digits exact.
void MultiplyBy1024(std::string& digits) {
  int carry = 0;
  for (char& digit : digits | std::views::reverse) {
    carry += (digit - '0') * 1024;
    digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

// digits * 10^tens, rounded up and saturated.
__int128_t Shifted(std::string_view digits, int64_t tens) {
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  if (digits.empty()) return 0;
  const int64_t whole_digits = std::ssize(digits) + tens;
  __int128_t value = 0;
  for (int64_t i = 0; i < whole_digits && value < kMaxNanos; ++i) {
    value = value * 10 + (i < std::ssize(digits) ? digits[i] - '0' : 0);
  }
  const size_t first_cut = std::max<int64_t>(whole_digits, 0);
  if (digits.find_first_not_of('0', first_cut) != std::string_view::npos) ++value;
  return std::min(value, kMaxNanos);
}

template <size_t Size>
std::string Spell(__int128_t value, int base, const std::array<std::string_view, Size>& suffixes) {
  size_t step = 0;
  for (; step + 1 < Size && value % base == 0; ++step) value /= base;
  return fmt::format("{}{}", value, suffixes[step]);
}

}  // namespace

Result<Quantity> Quantity::Parse(std::string_view text) {
  const auto fail = [] { return Fail("must be a quantity such as 500m, 2, 100M or 4Gi"); };
  if (text.empty()) return fail();
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);

  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  std::optional<Scale> scale = ParseSuffix(text.substr(number.size()));
  if (!scale || std::ranges::count(number, '.') > 1) return fail();

  // Kubernetes takes a missing number for zero, but only from nanos up to Ti.
  if ((number.empty() || number == ".") && (scale->tens < -9 || scale->kibis > 4)) return fail();

  std::string digits(number);
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    scale->tens -= static_cast<int64_t>(digits.size() - point);
  }
  for (int64_t i = 0; i < scale->kibis; ++i) MultiplyBy1024(digits);
  const Nanos nanos = Shifted(digits, scale->tens + 9);
  return Quantity(negative ? -nanos : nanos);
}

std::string Quantity::ToString() const {
  if (nanos_ == 0) return "0";
  std::string decimal = Spell(nanos_, 1000, kDecimalSuffixes);
  if (nanos_ % 1'000'000'000 != 0) return decimal;
  std::string binary = Spell(nanos_ / 1'000'000'000, 1024, kBinarySuffixes);
  return binary.size() < decimal.size() ? binary : decimal;
}

Quantity& Quantity::operator+=(Quantity other) {
  nanos_ = std::clamp(nanos_ + other.nanos_, -kMaxNanos, kMaxNanos);
  return *this;
}

int64_t Quantity::DividedBy(int64_t divisor) const {
  const Nanos away_from_zero = nanos_ < 0 ? nanos_ - (divisor - 1) : nanos_ + (divisor - 1);
  return static_cast<int64_t>(std::clamp<Nanos>(away_from_zero / divisor, -kMaxUnits, kMaxUnits));
}

}  // namespace berth::api
