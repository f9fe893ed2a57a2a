#include "api/time.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace berth::api {
namespace {

namespace chrono = std::chrono;

// Whether `text` has a digit wherever `shape` has a 0, and otherwise the same characters.
bool HasShape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char actual, char wanted) {
    return wanted == '0' ? actual >= '0' && actual <= '9' : actual == wanted;
  });
}

int NumberAt(std::string_view text, size_t at, size_t size = 2) {
  return static_cast<int>(*ParseInteger(text.substr(at, size)));
}

// Removes and returns the leading characters up to `end`, or all of them.
std::string_view TakeUpTo(std::string_view& text, size_t end) {
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(taken.size());
  return taken;
}

std::string FormatToSeconds(Time time) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count());
}

}  // namespace

Result<Time> ParseTime(std::string_view text) {
  const auto fail = [] { return Fail("must be a time such as 2027-01-04T08:00:00Z"); };
  const std::string_view head = TakeUpTo(text, 19);
  if (!HasShape(head, "0000-00-00T00:00:00")) return fail();
  const auto date = chrono::year(NumberAt(head, 0, 4)) / NumberAt(head, 5) / NumberAt(head, 8);
  const int hour = NumberAt(head, 11);
  const int minute = NumberAt(head, 14);
  const int second = NumberAt(head, 17);
  if (!date.ok() || hour > 23 || minute > 59 || second > 59) return fail();
  Time time = chrono::sys_days(date) + chrono::seconds(hour * 3600 + minute * 60 + second);

  if (text.starts_with('.')) {
    std::string digits(TakeUpTo(text, text.find_first_not_of("0123456789", 1)).substr(1));
    if (digits.empty()) return fail();
    digits.resize(6, '0');
    time += Duration(NumberAt(digits, 0, 6));
  }
  if (text == "Z") return time;
  if (!HasShape(text, "+00:00") && !HasShape(text, "-00:00")) return fail();
  if (NumberAt(text, 1) > 24 || NumberAt(text, 4) > 60) return fail();  // Go's bounds.
  const chrono::minutes offset(NumberAt(text, 1) * 60 + NumberAt(text, 4));
  time += text[0] == '+' ? -offset : offset;
  const int year{chrono::year_month_day(chrono::floor<chrono::days>(time)).year()};
  if (year < 0 || year > 9999) return fail();  // It could not be written in UTC.
  return time;
}

std::string FormatTime(Time time) { return FormatToSeconds(time) + "Z"; }

std::string FormatMicroTime(Time time) {
  const Duration fraction = time - chrono::floor<chrono::seconds>(time);
  return fmt::format("{}.{:06}Z", FormatToSeconds(time), fraction.count());
}

Result<Duration> ParseDuration(std::string_view text) {
  using Unit = std::pair<std::string_view, long double>;
  static constexpr std::array<Unit, 8> kMicroseconds = {{
      {"ns", 1e-3},
      {"us", 1},
      {"µs", 1},
      {"μs", 1},
      {"ms", 1e3},
      {"s", 1e6},
      {"m", 6e7},
      {"h", 36e8},
  }};
  constexpr int64_t kLongest = 9223372036854775;  // Go counts nanoseconds in 63 bits.
  constexpr std::string_view kNumeric = "0123456789.";
  const auto fail = [] { return Fail("must be a duration in h, m or s, such as 90s or 1h30m"); };

  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text == "0") return Duration(0);
  long double total = 0;
  do {
    const std::string_view number = TakeUpTo(text, text.find_first_not_of(kNumeric));
    const std::string_view name = TakeUpTo(text, text.find_first_of(kNumeric));
    const auto* unit = std::ranges::find(kMicroseconds, name, &Unit::first);
    long double amount = 0;
    const auto [end, error] = std::from_chars(number.begin(), number.end(), amount);
    if (error != std::errc() || end != number.end() || unit == kMicroseconds.end()) return fail();
    total += amount * unit->second;
  } while (!text.empty());
  if (total > kLongest) return Fail("must be shorter than 292 years");
  if (total > 0 && total < 1) total = 1;  // Zero often means "never".
  return Duration(std::llround(negative ? -total : total));
}

}  // namespace berth::api
