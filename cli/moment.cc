#include "cli/moment.h"

#include <algorithm>

#include "api/time.h"
#include "base/text.h"

namespace berth::cli {

Result<Time> ParseMoment(std::string_view text, const absl::TimeZone& zone) {
  std::string spelt(text);
  std::ranges::replace(spelt, ' ', 'T');
  if (const Result<Time> exact = api::ParseTime(spelt)) return exact;
  for (const char* rest : {"Z", ":00Z", "T00:00:00Z"}) {
    const Result<Time> as_if_utc = api::ParseTime(spelt + rest);
    if (!as_if_utc) continue;
    const absl::CivilSecond civil = absl::ToCivilSecond(
        absl::FromUnixMicros(as_if_utc->time_since_epoch().count()), absl::UTCTimeZone());
    return Time(Duration(absl::ToUnixMicros(absl::FromCivil(civil, zone))));
  }
  return Fail("{} is not a time such as 2027-02-01, 2027-02-01T08:00 or 2027-02-01T08:00:00Z",
              Quote(text));
}

}  // namespace berth::cli
