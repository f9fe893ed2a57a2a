#include "cli/planning/reserve_options.h"

#include "api/time.h"
#include "base/text.h"
#include "cli/moment.h"

namespace berth::cli {
namespace {

Result<> ResolvePurposes(ReserveOptions& it) {
  for (const std::string& purpose : it.purposes) {
    const bool is_length = !purpose.empty() && purpose[0] >= '0' && purpose[0] <= '9';
    if (const Result<Duration> length = api::ParseDuration(purpose); is_length && !length) {
      return Fail("--for {}: {}", Quote(purpose), length.error().message);
    }
    std::string& field = is_length ? it.ttl : it.workload;
    if (!field.empty()) return Fail("--for: give only one {}", is_length ? "length" : "workload");
    field = purpose;
  }
  if (it.workload.empty() == it.resources.empty()) {
    return Fail("say what to hold with either --for KIND/NAME or --resources");
  }
  if (!it.resources.empty() && it.name.empty()) return Fail("--resources needs a --name");
  return {};
}

Result<> ResolveStart(ReserveOptions& it) {
  it.takes_earliest = it.start_at == "earliest";
  if (it.takes_earliest && !it.firm) return Fail("--start earliest needs --firm");
  if (it.takes_earliest || it.start_at == "now") it.start_at.clear();
  if (it.start_at.empty()) return {};
  const Result<Time> start = ParseMoment(it.start_at, absl::LocalTimeZone());
  if (!start) return Fail("--start: {}, nor now or earliest", start.error().message);
  it.start_at = api::FormatTime(*start);
  return {};
}

}  // namespace

Result<ReserveOptions> ReserveOptions::Resolved() const {
  ReserveOptions it = *this;
  const Result<> resolved = ResolvePurposes(it).and_then([&] { return ResolveStart(it); });
  if (!resolved) return Fail(resolved.error());
  // Whoever books for a stated time means to leave after it. With Keep, the booking would clash
  // with every later one.
  const bool states_its_end = api::ParseDuration(it.ttl).value_or(Duration()) > Duration();
  if (it.at_end.empty() && firm && states_its_end) it.at_end = "Evict";
  it.lend = lend || lend_grace_seconds;
  return it;
}

}  // namespace berth::cli
