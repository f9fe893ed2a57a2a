#include <algorithm>
#include <ranges>
#include <thread>

#include <nlohmann/json.hpp>

#include "e2e/bench/results.h"

namespace berth::bench {
namespace {

// What the workload asks, with its lowest and highest run.
std::string Headline(const Series& series, Contender contender) {
  const auto show = [&](double Measurement::* figure, int digits, std::string_view unit) {
    const auto [low, high] = std::ranges::minmax(series.by_contender.at(contender), {}, figure);
    return fmt::format("{0:.{3}f} {4} ({1:.{3}f} to {2:.{3}f})", series.Median(contender).*figure,
                       low.*figure, high.*figure, digits, unit);
  };
  switch (series.workload->question) {
    case Workload::Question::kThroughput:
      return show(&Measurement::pods_per_second, 0, "pods/s");
    case Workload::Question::kLatency:
      return "p99 " + show(&Measurement::p99_ms, 0, "ms");
    case Workload::Question::kBurst:
      return show(&Measurement::seconds_to_last, 1, "s");
  }
  return {};
}

std::string TableOfFigures(const Results& results) {
  constexpr std::string_view kRow = "| {:<13} | {:<14} | {:<28} | {:>11} | {:>11} | {:>11} |\n";
  std::string table = fmt::format(kRow, "Workload", "Contender", "Median (range)", "Bindings",
                                  "CPU per pod", "Peak memory") +
                      fmt::format(kRow, "---", "---", "---", "---:", "---:", "---:");
  for (const Series& series : results.series) {
    std::string_view name = series.workload->name;
    for (const Contender contender : series.by_contender | std::views::keys) {
      const Measurement median = series.Median(contender);
      const bool is_a_rate = series.workload->question == Workload::Question::kThroughput;
      const bool schedules = contender != Contender::kLimit;
      table +=
          fmt::format(kRow, std::exchange(name, ""), NameOf(contender), Headline(series, contender),
                      is_a_rate ? fmt::format("{:.0f}/s", median.bindings_per_second) : "",
                      schedules ? fmt::format("{:.2f} ms", median.cpu_ms_per_pod) : "",
                      schedules ? fmt::format("{:.0f} MiB", median.peak_mib) : "");
    }
  }
  return table;
}

std::string TableOfGoals(const Results& results) {
  if (results.size != Size()) {
    return "The targets are for the default size. CPU per pod includes starting up.\n";
  }
  constexpr std::string_view kRow = "| {:<13} | {:<32} | {:>6} | {:<14} | {:<6} |\n";
  std::string table = fmt::format(kRow, "Workload", "Ratio", "Is", "Target", "") +
                      fmt::format(kRow, "---", "---", "---:", "---", "---");
  for (const Goal& goal : GoalsOf(results)) {
    const char* bound = goal.bound == Goal::Bound::kAtLeast ? "at least" : "at most";
    table +=
        fmt::format(kRow, goal.workload, goal.what, fmt::format("{:.3f}", goal.ratio),
                    fmt::format("{} {:.3g}", bound, goal.target), goal.met() ? "met" : "MISSED");
  }
  return table;
}

nlohmann::ordered_json FiguresOf(const Measurement& run, const Workload& workload,
                                 Contender contender) {
  nlohmann::ordered_json figures = {{"pods", run.pods},
                                    {"events", run.events},
                                    {"podsPerSecond", run.pods_per_second},
                                    {"bindingsPerSecond", run.bindings_per_second}};
  if (workload.arrivals != nullptr) {
    figures.update({{"p99Ms", run.p99_ms}, {"secondsToLast", run.seconds_to_last}});
  }
  if (contender != Contender::kLimit) {
    figures.update({{"cpuMsPerPod", run.cpu_ms_per_pod}, {"peakMiB", run.peak_mib}});
  }
  if (contender == Contender::kGuarded) figures["guardReviews"] = run.guard_reviews;
  return figures;
}

}  // namespace

std::string AsTables(const Results& results) {
  return TableOfFigures(results) + "\n" + TableOfGoals(results);
}

std::string AsJson(const Results& results) {
  nlohmann::ordered_json all = {{"nodes", results.size.nodes},
                                {"pods", results.size.pods},
                                {"cpus", std::thread::hardware_concurrency()}};
  for (const Series& series : results.series) {
    const Workload& workload = *series.workload;
    for (const auto& [contender, runs] : series.by_contender) {
      auto& entry = all["workloads"][std::string(workload.name)][std::string(NameOf(contender))];
      entry["median"] = FiguresOf(series.Median(contender), workload, contender);
      for (const auto& run : runs) entry["runs"].push_back(FiguresOf(run, workload, contender));
    }
  }
  for (const Goal& goal : GoalsOf(results)) {
    all["goals"].push_back(
        {{"workload", goal.workload},
         {"what", goal.what},
         {"ratio", goal.ratio},
         {goal.bound == Goal::Bound::kAtLeast ? "atLeast" : "atMost", goal.target},
         {"met", goal.met()}});
  }
  return all.dump(2) + "\n";
}

}  // namespace berth::bench
