#include "api/time.h"

#include <algorithm>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <re2/re2.h>

namespace berth::api {
namespace {

std::string FormatInUtc(const char* format, Time time) {
  return absl::FormatTime(format, absl::FromUnixMicros(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

// Whole seconds in UTC, of which every pod has several. Parsing in general takes five times as
// long.
std::optional<Time> ReadAsStored(std::string_view text) {
  const auto fits = [](char c, char wanted) {
    return wanted == '0' ? absl::ascii_isdigit(c) : c == wanted;
  };
  if (!std::ranges::equal(text, std::string_view("0000-00-00T00:00:00Z"), fits)) return {};
  const auto at = [&](size_t i) { return (text[i] - '0') * 10 + text[i + 1] - '0'; };
  const absl::CivilSecond civil(at(0) * 100 + at(2), at(5), at(8), at(11), at(14), at(17));
  // A field that is too large carries over into the next.
  if (civil.month() != at(5) || civil.day() != at(8) || civil.minute() != at(14)) return {};
  return Time(std::chrono::seconds(civil - absl::CivilSecond(1970)));
}

std::optional<absl::Duration> ReadAsGoDoes(std::string_view text) {
  const std::string ascii = absl::StrReplaceAll(std::string(text), {{"µs", "us"}, {"μs", "us"}});
  absl::Duration duration;
  if (text.ends_with("inf") || !absl::ParseDuration(ascii, &duration)) return std::nullopt;
  return duration;
}

std::optional<absl::Duration> ReadWithDays(std::string_view text) {
  static const RE2 kTerm(R"(([\d.]+)([^\d.]+))");
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  re2::StringPiece rest(text.data(), text.size());
  absl::Duration sum;
  for (std::string number, unit; RE2::Consume(&rest, kTerm, &number, &unit);) {
    const std::optional<absl::Duration> term = ReadAsGoDoes(number + (unit == "d" ? "h" : unit));
    if (!term) return std::nullopt;
    sum += unit == "d" ? *term * 24 : *term;
  }
  if (!rest.empty()) return std::nullopt;
  return negative ? -sum : sum;
}

Result<Duration> InMicroseconds(absl::Duration duration, std::string_view text) {
  // Go counts nanoseconds in 63 bits.
  if (absl::AbsDuration(duration) > absl::Nanoseconds(INT64_MAX))
    return Fail("must be shorter than 292 years");
  const Duration whole = absl::ToChronoMicroseconds(duration);
  // Zero often means "never", so nothing else is rounded to it.
  const bool tiny =
      whole == Duration::zero() && text.find_first_of("123456789") != std::string_view::npos;
  return tiny ? Duration(text.starts_with('-') ? -1 : 1) : whole;
}

}  // namespace

Result<Time> ParseTime(std::string_view text) {
  if (const std::optional<Time> time = ReadAsStored(text)) return *time;

  // What Go takes. Abseil would take blanks and leap seconds, but not the largest of the offsets.
  static const RE2 kShape(
      R"(\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d(\.\d+)?(Z|[+-]([01]\d|2[0-4]):([0-5]\d|60)))");
  const auto fail = [] { return Fail("must be a time such as 2027-01-04T08:00:00Z"); };
  if (!RE2::FullMatch({text.data(), text.size()}, kShape)) return fail();

  const std::string_view offset = text.substr(text.find_last_of("Z+-"));
  absl::Time time;
  if (!absl::ParseTime("%Y-%m-%dT%H:%M:%E*S", {text.data(), text.size() - offset.size()}, &time,
                       nullptr))
    return fail();
  if (offset != "Z") {
    time -= absl::FromChrono(
        *ParseDuration(fmt::format("{}h{}m", offset.substr(0, 3), offset.substr(4))));
    const absl::civil_year_t year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
    if (year < 0 || year > 9999) return fail();  // It could not be written in UTC.
  }
  return Time(Duration(absl::ToUnixMicros(time)));
}

std::string FormatTime(Time time) { return FormatInUtc("%E4Y-%m-%dT%H:%M:%SZ", time); }

std::string FormatMicroTime(Time time) { return FormatInUtc("%E4Y-%m-%dT%H:%M:%E6SZ", time); }

Result<Duration> ParseGoDuration(std::string_view text) {
  const std::optional<absl::Duration> duration = ReadAsGoDoes(text);
  if (!duration) return Fail("must be a duration in h, m or s, such as 90s or 1h30m");
  return InMicroseconds(*duration, text);
}

Result<Duration> ParseDuration(std::string_view text) {
  const std::optional<absl::Duration> duration =
      text.find('d') == std::string_view::npos ? ReadAsGoDoes(text) : ReadWithDays(text);
  if (!duration) return Fail("must be a duration in d, h, m or s, such as 90s, 1h30m or 7d");
  return InMicroseconds(*duration, text);
}

}  // namespace berth::api
