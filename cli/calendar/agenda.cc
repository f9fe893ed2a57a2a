#include "cli/calendar/agenda.h"

#include <algorithm>
#include <tuple>

namespace berth::cli {
namespace {

using namespace std::chrono_literals;

constexpr Duration kOneDay = 24h;

absl::Time AsInstant(Time time) { return absl::FromUnixMicros(time.time_since_epoch().count()); }
Time AsTime(absl::Time instant) { return Time(Duration(absl::ToUnixMicros(instant))); }

Duration RoundStepOver(Duration least) {
  constexpr std::array<Duration, 10> kSteps = {1min, 5min, 15min, 30min, 1h, 3h, 6h, 12h, 24h, 48h};
  const auto* step = std::ranges::lower_bound(kSteps, least);
  return step != kSteps.end() ? *step : std::chrono::ceil<std::chrono::weeks>(least);
}

// Long enough to show every end, and a little of what follows.
Duration SpanFor(const std::vector<Window>& windows, Time from) {
  Time last = from;
  for (const Window& it : windows) last = std::max(last, it.end.value_or(it.start + kOneDay));
  for (const Duration span : std::array<Duration, 6>{3h, 12h, 24h, 48h, 72h, 120h}) {
    if (last < from + span) return span;
  }
  return 7 * kOneDay;
}

std::string ResourceWorthDrawing(const std::vector<Window>& windows) {
  std::map<std::string, int64_t> counts;
  for (const Window& window : windows) {
    for (const auto& [resource, amount] : window.amounts) ++counts[resource];
  }
  if (counts.empty()) return std::string(api::kCpu);
  const auto rank = [](const auto& it) {
    const bool is_device =
        it.first.find('/') != std::string::npos && !it.first.starts_with("berth.dev/");
    return std::tuple(is_device, it.first == api::kCpu, it.second);
  };
  return std::ranges::max_element(counts, {}, rank)->first;
}

void KeepOnlySlotsOn(const std::string& node, Window& window) {
  const auto there = window.slots_by_node.find(node);
  const int64_t slots = there != window.slots_by_node.end() ? there->second : 0;
  api::Resources amounts;
  for (const auto& [resource, amount] : window.amounts) {
    amounts.Set(resource, amount / std::max<int64_t>(window.slots, 1) * slots);
  }
  if (slots < window.slots) window.lent = {};  // The status doesn't say where borrowers are.
  window.amounts = std::move(amounts);
  window.slots = slots;
  window.slots_by_node = {{node, slots}};
}

}  // namespace

std::vector<TimeAxis::Tick> TimeAxis::Ticks(int most) const {
  const Duration step = RoundStepOver((until - from) / std::max(most, 1));
  std::vector<Tick> ticks;
  // By the clock on the wall, so that daylight saving moves no tick off its hour.
  for (absl::CivilMinute civil(absl::ToCivilDay(AsInstant(from), zone));; civil += step / 1min) {
    const Time at = AsTime(absl::FromCivil(civil, zone));
    if (at >= until) return ticks;
    if (at < from || (!ticks.empty() && at <= ticks.back().at)) continue;
    const bool is_midnight = civil.hour() == 0 && civil.minute() == 0;
    const char* day = step > kOneDay ? "%b %d" : "%a %d";
    ticks.push_back({at, Show(at, is_midnight ? day : "%H:%M"), is_midnight});
  }
}

double TimeAxis::Fraction(Time time) const {
  return Seconds(std::clamp(time, from, until) - from) / Seconds(until - from);
}

std::string TimeAxis::Show(Time time, std::string_view format) const {
  return absl::FormatTime(std::string(format), AsInstant(time), zone);
}

Agenda Agenda::Of(std::vector<Window> windows, const api::Resources& capacity,
                  const Request& request) {
  const absl::CivilHour this_hour = absl::ToCivilHour(AsInstant(request.now), request.zone);
  const Time from = request.from.value_or(AsTime(absl::FromCivil(this_hour, request.zone)));
  if (!request.node.empty()) {
    for (Window& window : windows) KeepOnlySlotsOn(request.node, window);
  }
  std::erase_if(windows, [&](const Window& it) {
    return it.slots == 0 || it.end.value_or(Time::max()) <= from ||
           (!request.resource.empty() && it.amounts[request.resource] == 0);
  });
  const Time until = from + request.span.value_or(SpanFor(windows, from));
  const size_t later = std::erase_if(windows, [&](const Window& it) { return it.start >= until; });
  std::ranges::sort(windows, {},
                    [](const Window& it) { return std::tie(it.start, it.ns, it.name, it.state); });
  const std::string resource =
      request.resource.empty() ? ResourceWorthDrawing(windows) : request.resource;
  return {.now = request.now,
          .axis = {from, until, request.zone},
          .resource = resource,
          .capacity = capacity[resource],
          .windows = std::move(windows),
          .later = static_cast<int64_t>(later)};
}

}  // namespace berth::cli
