#include <algorithm>
#include <ranges>

#include "e2e/bench/results.h"

namespace berth::bench {
namespace {

constexpr int kChartWidth = 720;
constexpr int kBarsStart = 120;
constexpr int kLongestBar = 440;
constexpr int kBarPitch = 17;
constexpr int kGroupGap = 14;

std::string_view ColourOf(Contender contender) {
  if (contender == Contender::kBerth) return "#0969da";
  return contender == Contender::kKubeScheduler ? "#d97706" : "#afb8c1";
}

}  // namespace

std::string AsChart(const Results& results) {
  std::vector<const Series*> charted;
  double highest = 0;
  for (const Series& series : results.series) {
    if (series.workload->question != Workload::Question::kThroughput ||
        !series.workload->TimesBerth()) {
      continue;
    }
    charted.push_back(&series);
    for (const Contender contender : series.by_contender | std::views::keys) {
      highest = std::max(highest, series.Median(contender).pods_per_second);
    }
  }

  std::string shapes = fmt::format(
      "<text x='12' y='24' font-size='15'>Pods bound per second, Events included, on {} "
      "nodes</text>\n",
      results.size.nodes);
  int y = 42;
  for (const Series* series : charted) {
    shapes += fmt::format("<text x='12' y='{}' font-size='14'>{}</text>\n", y + 12,
                          series->workload->name);
    for (const Contender contender : series->by_contender | std::views::keys) {
      const double rate = series->Median(contender).pods_per_second;
      const double length = kLongestBar * rate / highest;
      shapes += fmt::format(
          "<rect x='{}' y='{}' width='{:.0f}' height='15' fill='{}'/>"
          "<text x='{:.0f}' y='{}'>{:.0f} {}</text>\n",
          kBarsStart, y, length, ColourOf(contender), kBarsStart + length + 6, y + 12, rate,
          NameOf(contender));
      y += kBarPitch;
    }
    y += kGroupGap;
  }
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' font-family='sans-serif' "
      "font-size='12'>\n<rect width='{0}' height='{1}' fill='white'/>\n{2}</svg>\n",
      kChartWidth, y, shapes);
}

}  // namespace berth::bench
