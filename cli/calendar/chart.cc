#include "cli/calendar/chart.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "cli/output/words.h"

namespace berth::cli {
namespace {

using WindowGroup = std::vector<const Window*>;
using NamedGroups = std::vector<std::pair<std::string, WindowGroup>>;

// In a lane of many windows, gaps below this part of the axis are closed.
constexpr int kFinestGap = 200;
constexpr size_t kMostSeparateBars = 60;

// By when it changes, the amount that those windows have together which do or don't have room.
std::map<Time, int64_t> LevelsOver(const WindowGroup& windows, bool with_room,
                                   const Agenda& agenda) {
  std::map<Time, double> changes;  // Absurd wishes would overflow an integer.
  for (const Window* it : windows) {
    if (it->HasRoom() != with_room) continue;
    const auto amount = static_cast<double>(it->amounts[agenda.resource]);
    changes[std::max(it->start, agenda.axis.from)] += amount;
    if (it->end) changes[*it->end] -= amount;
  }
  std::map<Time, int64_t> levels;
  for (double level = 0; const auto& [at, change] : changes) {
    level += change;
    levels[at] = std::llround(std::min(level, 1e18));
  }
  return levels;
}

int64_t PeakOf(const WindowGroup& windows, const Agenda& agenda) {
  for (const bool with_room : {true, false}) {
    const std::map<Time, int64_t> levels = LevelsOver(windows, with_room, agenda);
    if (!levels.empty()) return std::ranges::max(levels | std::views::values);
  }
  return 0;
}

Chart::Look LookOf(const Window& window) {
  if (window.IsRefused()) return Chart::Look::kRefused;
  if (!window.HasRoom()) return Chart::Look::kWanted;
  return window.state == Window::State::kBooked ? Chart::Look::kBooked : Chart::Look::kHeld;
}

std::vector<Chart::Bar> BarsFor(const WindowGroup& windows, const Agenda& agenda) {
  const TimeAxis& axis = agenda.axis;
  std::vector<Chart::Bar> bars;
  const auto add = [&](Chart::Look look, Time start, Time end, const Window* window) {
    start = std::max(start, axis.from);
    end = std::min(end, axis.until);
    if (start < end) bars.push_back({look, start, end, window});
  };
  for (const Window* it : windows) {
    const Time end = it->end.value_or(axis.until);
    add(LookOf(*it), it->start, end, it);
    if (it->HasRoom() && !it->evicts) add(Chart::Look::kMayStay, end, axis.until, it);
    if (it->lent[agenda.resource] > 0) add(Chart::Look::kLent, agenda.now, it->start, it);
  }
  std::ranges::stable_sort(bars, {}, [](const auto& it) { return std::pair(it.look, it.start); });
  return bars;
}

std::vector<Chart::Bar> Merged(const std::vector<Chart::Bar>& bars, const TimeAxis& axis) {
  const Duration least_gap =
      bars.size() > kMostSeparateBars ? (axis.until - axis.from) / kFinestGap : Duration();
  std::vector<Chart::Bar> merged;
  for (const Chart::Bar& bar : bars) {
    if (merged.empty() || merged.back().look != bar.look ||
        bar.start >= merged.back().end + least_gap) {
      merged.push_back(bar);
    } else {
      merged.back().end = std::max(merged.back().end, bar.end);
      merged.back().window = nullptr;
    }
  }
  return merged;
}

std::string SeriesNameOf(const Window& window) {
  return window.ns + "/" + (window.schedule.empty() ? window.name : window.schedule);
}

Chart::Lane LaneFor(std::string label, const WindowGroup& windows, const Agenda& agenda) {
  api::Resources lent;
  for (const Window* it : windows) lent += it->lent;
  Chart::Lane lane{std::move(label), PeakOf(windows, agenda), lent[agenda.resource]};
  const std::string first = SeriesNameOf(*windows.front());
  const auto is_another = [&](const Window* it) { return SeriesNameOf(*it) != first; };
  if (std::ranges::any_of(windows, is_another) && std::ranges::any_of(windows, &Window::HasRoom)) {
    lane.crowd = windows;
  } else {
    lane.bars = Merged(BarsFor(windows, agenda), agenda.axis);
  }
  return lane;
}

// In the order of each group's first window.
NamedGroups GroupedBy(const WindowGroup& windows, auto name_of) {
  NamedGroups groups;
  std::map<std::string, size_t> places;
  for (const Window* window : windows) {
    const auto [place, is_new] = places.try_emplace(name_of(*window), groups.size());
    if (is_new) groups.emplace_back(place->first, WindowGroup());
    groups[place->second].second.push_back(window);
  }
  return groups;
}

void FoldTheSmallest(NamedGroups& groups, size_t most, const Agenda& agenda) {
  if (groups.size() <= most) return;
  std::map<std::string, int64_t> peaks;
  for (const auto& [name, windows] : groups) peaks[name] = PeakOf(windows, agenda);
  std::ranges::stable_sort(groups, std::greater(), [&](const auto& it) { return peaks[it.first]; });
  WindowGroup rest;
  for (const auto& [name, windows] : groups | std::views::drop(most - 1)) {
    rest.insert(rest.end(), windows.begin(), windows.end());
  }
  groups[most - 1] = {fmt::format("{} others", groups.size() - most + 1), std::move(rest)};
  groups.resize(most);
}

}  // namespace

Chart Chart::Of(const Agenda& agenda, size_t most_lanes) {
  Chart chart{agenda};
  for (const Window& it : agenda.windows) {
    if (it.amounts[agenda.resource] > 0) chart.drawn.push_back(&it);
  }
  NamedGroups groups = GroupedBy(chart.drawn, SeriesNameOf);
  if (groups.size() > most_lanes) {
    NamedGroups namespaces = GroupedBy(chart.drawn, [](const Window& it) { return it.ns; });
    chart.remarks.push_back(
        fmt::format("{} share rows, each scaled to its peak; see -n, --node, --for and --rows.",
                    Count(std::ssize(chart.drawn), "window")));
    if (namespaces.size() > 1) groups = std::move(namespaces);
    FoldTheSmallest(groups, most_lanes, agenda);
  }
  for (const auto& [name, windows] : groups) chart.lanes.push_back(LaneFor(name, windows, agenda));

  if (const int64_t others = std::ssize(agenda.windows) - std::ssize(chart.drawn); others > 0) {
    chart.remarks.push_back(fmt::format("Not shown: {} without {}; see --resource.",
                                        Count(others, "window"), ShowResource(agenda.resource)));
  }
  if (agenda.later > 0) {
    chart.remarks.push_back(
        fmt::format("Not shown: {}; see --from and --for.", Count(agenda.later, "later window")));
  }
  return chart;
}

std::vector<int64_t> Chart::Load(const WindowGroup& windows, size_t parts) const {
  const std::map<Time, int64_t> levels = LevelsOver(windows, true, agenda);
  const Duration part = (agenda.axis.until - agenda.axis.from) / static_cast<int64_t>(parts);
  std::vector<int64_t> load;
  auto next = levels.begin();
  int64_t level = 0;
  for (Time start = agenda.axis.from; load.size() < parts; start += part) {
    for (; next != levels.end() && next->first <= start; ++next) level = next->second;
    load.push_back(level);
    for (; next != levels.end() && next->first < start + part; ++next) {
      load.back() = std::max(load.back(), level = next->second);
    }
  }
  return load;
}

std::vector<Chart::Look> Chart::LooksInUse() const {
  std::set<Look> looks;
  for (const Lane& lane : lanes) {
    for (const Bar& bar : lane.bars) looks.insert(bar.look);
  }
  return {looks.rbegin(), looks.rend()};
}

}  // namespace berth::cli
