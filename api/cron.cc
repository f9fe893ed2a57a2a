#include "api/cron.h"

#include <algorithm>
#include <array>
#include <map>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "base/text.h"

namespace berth::api {
namespace {

constexpr int kMinutesInADay = 24 * 60;

// Dates and weekdays meet in every way that they can within these years.
constexpr absl::CivilDay kFirstDayOfACycle(2000, 1, 1);
constexpr absl::CivilDay kLastDayOfACycle(2029, 1, 1);

struct CronField {
  std::string_view name;
  int min;
  int max;
  std::string_view words;  // For the values from `min`.
};

constexpr std::array<CronField, 5> kCronFields = {{
    {"minute", 0, 59},
    {"hour", 0, 23},
    {"day of month", 1, 31},
    {"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
    {"day of week", 0, 7, "sun mon tue wed thu fri sat"},
}};

struct FieldValues {
  std::bitset<60> values;
  bool is_unrestricted = false;
};

Result<int> ParseCronValue(std::string_view text, const CronField& field) {
  const std::vector<std::string_view> words = Split(field.words, ' ');
  const auto word = std::ranges::find(words, text);
  if (!text.empty() && word != words.end())
    return field.min + static_cast<int>(word - words.begin());
  const std::optional<int64_t> number = ParseInteger(text);
  if (number < field.min || number > field.max) {
    return Fail("the {} must be from {} to {}, not {}", field.name, field.min, field.max,
                Quote(text));
  }
  return static_cast<int>(*number);
}

// One entry of a list: `*`, `5`, `1-5`, or any of them and `/2`.
Result<> AddCronRange(std::string_view text, const CronField& field, FieldValues& to) {
  const size_t slash = text.find('/');
  const bool has_step = slash != std::string_view::npos;
  const std::optional<int64_t> step = has_step ? ParseInteger(text.substr(slash + 1)) : 1;
  if (step < 1 || step > field.max + 1) {
    return Fail("the step of the {} must be from 1 to {} in {}", field.name, field.max + 1,
                Quote(text));
  }
  const std::string_view range = text.substr(0, slash);
  const size_t dash = range.find('-');
  const bool is_all = range == "*" || range == "?";
  const Result<int> first = is_all ? field.min : ParseCronValue(range.substr(0, dash), field);
  // Only a range that names it reaches the second number for Sunday.
  Result<int> last = field.max == 7 ? 6 : field.max;
  if (dash != std::string_view::npos) last = ParseCronValue(range.substr(dash + 1), field);
  if (dash == std::string_view::npos && !is_all && !has_step) last = first;
  if (!first || !last) return Fail((first ? last : first).error());
  if (*first > *last)
    return Fail("the {} range {} runs backwards; write it as two", field.name, Quote(range));

  for (int64_t value = *first; value <= *last; value += *step) to.values.set(value);
  to.is_unrestricted |= is_all && step == 1;
  return {};
}

std::string_view WithoutItsMacro(std::string_view text) {
  static const std::map<std::string_view, std::string_view> kMacros = {
      {"@hourly", "0 * * * *"},  {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
      {"@weekly", "0 0 * * 0"},  {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"},
      {"@annually", "0 0 1 1 *"}};
  const auto found = kMacros.find(text);
  return found != kMacros.end() ? found->second : text;
}

}  // namespace

Result<absl::TimeZone> FindTimeZone(std::string_view name) {
  // The library would also open a path, or take the machine's own zone.
  static const RE2 kZoneName("[A-Z][A-Za-z0-9_+-]*(/[A-Za-z0-9_+-]+)*");
  absl::TimeZone zone;
  if (RE2::FullMatch(name, kZoneName) && absl::LoadTimeZone(std::string(name), &zone)) return zone;
  return Fail("must be a name from the time zone database, such as Europe/Berlin or UTC");
}

Result<Cron> Cron::Parse(std::string_view text) {
  const std::string lowered = absl::AsciiStrToLower(std::string(Trim(text)));
  if (lowered.find("tz=") != std::string::npos) return Fail("must not name a zone; use timeZone");
  const std::vector<std::string> texts = absl::StrSplit(std::string(WithoutItsMacro(lowered)),
                                                        absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (texts.size() != kCronFields.size()) {
    return Fail(
        "must have five fields, as in \"0 8 * * 1-5\": minute, hour, day of month, month and day "
        "of week");
  }
  std::array<FieldValues, 5> fields;
  for (size_t i = 0; i < fields.size(); ++i) {
    for (const std::string_view range : Split(texts[i], ',')) {
      if (Result<> added = AddCronRange(range, kCronFields[i], fields[i]); !added)
        return Fail(added.error());
    }
  }

  const auto& [minutes, hours, days, months, weekdays] = fields;
  Cron cron;
  cron.minutes_ = minutes.values;
  cron.hours_ = hours.values;
  cron.days_ = days.values;
  cron.months_ = months.values;
  cron.weekdays_ = weekdays.values | (weekdays.values >> 7);
  cron.will_either_day_do_ = !days.is_unrestricted && !weekdays.is_unrestricted;
  for (absl::CivilDay day = kFirstDayOfACycle; day < kLastDayOfACycle; ++day) {
    if (cron.FiresOn(day)) return cron;
  }
  return Fail("never fires, as none of its months has such a day");
}

bool Cron::FiresOn(absl::CivilDay day) const {
  const bool by_date = days_[day.day()];
  const bool by_weekday = weekdays_[(static_cast<int>(absl::GetWeekday(day)) + 1) % 7];
  return months_[day.month()] &&
         (will_either_day_do_ ? by_date || by_weekday : by_date && by_weekday);
}

Time Cron::NextAfter(Time time, const absl::TimeZone& zone) const {
  const absl::CivilMinute from = absl::ToCivilMinute(absl::FromChrono(time), zone);
  int minute = from.hour() * 60 + from.minute();
  for (absl::CivilDay day(from);; ++day, minute = 0) {
    if (!FiresOn(day)) continue;
    for (; minute < kMinutesInADay; ++minute) {
      if (!FiresAt(minute)) continue;
      const absl::Time civil = absl::FromCivil(absl::CivilMinute(day) + minute, zone);
      const Time next = std::chrono::floor<Duration>(absl::ToChronoTime(civil));
      if (next > time) return next;
    }
  }
}

Duration Cron::ShortestGap() const {
  std::vector<int64_t> times;
  for (int minute = 0; minute < kMinutesInADay; ++minute) {
    if (FiresAt(minute)) times.push_back(minute);
  }
  int64_t fewest_days = kLastDayOfACycle - kFirstDayOfACycle;
  std::optional<absl::CivilDay> last;
  for (absl::CivilDay day = kFirstDayOfACycle; day < kLastDayOfACycle && fewest_days > 1; ++day) {
    if (!FiresOn(day)) continue;
    if (last) fewest_days = std::min<int64_t>(fewest_days, day - *last);
    last = day;
  }
  int64_t gap = fewest_days * kMinutesInADay + times.front() - times.back();
  for (size_t i = 1; i < times.size(); ++i) gap = std::min(gap, times[i] - times[i - 1]);
  return std::chrono::minutes(gap);
}

}  // namespace berth::api
