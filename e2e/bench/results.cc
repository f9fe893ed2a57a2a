#include "e2e/bench/results.h"

#include <algorithm>
#include <array>

namespace berth::bench {
namespace {

using Bound = Goal::Bound;

void AddGoalsAgainstRivals(const Series& series, std::vector<Goal>& goals) {
  const std::string_view name = series.workload->name;
  const Measurement ours = series.Median(Contender::kBerth);
  const auto add = [&](std::string_view what, double Measurement::* figure, Contender rival,
                       Bound bound, double target) {
    goals.push_back({name, what, ours.*figure / series.Median(rival).*figure, bound, target});
  };
  constexpr Contender kStock = Contender::kKubeScheduler;
  constexpr auto kRate = &Measurement::pods_per_second;
  if (series.by_contender.contains(Contender::kLimit)) {
    add("pods/s, to the bare client", kRate, Contender::kLimit, Bound::kAtLeast,
        name == "plain" ? 0.9 : 0.8);
  } else if (name == "devices") {
    add("pods/s, to kube-scheduler", kRate, kStock, Bound::kAtLeast, 3);
  } else if (series.workload->question == Workload::Question::kLatency) {
    add("p99, to kube-scheduler", &Measurement::p99_ms, kStock, Bound::kAtMost, 1);
  } else {
    add("time, to kube-scheduler", &Measurement::seconds_to_last, kStock, Bound::kAtMost, 1.0 / 8);
  }
  add("CPU, to kube-scheduler", &Measurement::cpu_ms_per_pod, kStock, Bound::kAtMost, 1.0 / 12);
  add("memory, to kube-scheduler", &Measurement::peak_mib, kStock, Bound::kAtMost, 1.0 / 4);
}

void AddGoalsOfTheGuard(const Series& series, std::vector<Goal>& goals) {
  const std::string_view name = series.workload->name;
  const Measurement guarded = series.Median(Contender::kGuarded);
  const double reviews = guarded.guard_reviews / guarded.pods;
  if (name == "guard-idle") {
    goals.push_back({name, "reviews to pods", reviews, Bound::kAtMost, 0});
    return;
  }
  const double unguarded = series.Median(Contender::kUnguarded).pods_per_second;
  goals.push_back({name, "reviews to pods", reviews, Bound::kAtLeast, 1});
  goals.push_back(
      {name, "pods/s, to unguarded", guarded.pods_per_second / unguarded, Bound::kAtLeast, 0.9});
}

}  // namespace

std::string_view NameOf(Contender contender) {
  constexpr std::array kNames = {"Berth", "kube-scheduler", "bare client", "unguarded", "guarded"};
  return kNames.at(static_cast<size_t>(contender));
}

Measurement Series::Median(Contender contender) const {
  using M = Measurement;
  std::vector<Measurement> all = by_contender.at(contender);
  Measurement median;
  for (const auto figure :
       {&M::pods, &M::pods_per_second, &M::p99_ms, &M::seconds_to_last, &M::events,
        &M::bindings_per_second, &M::cpu_ms_per_pod, &M::peak_mib, &M::guard_reviews}) {
    std::ranges::sort(all, {}, figure);
    median.*figure = (all[(all.size() - 1) / 2].*figure + all[all.size() / 2].*figure) / 2;
  }
  return median;
}

std::vector<Goal> GoalsOf(const Results& results) {
  std::vector<Goal> goals;
  if (results.size != Size() || results.series.empty()) return goals;
  std::map<std::string_view, Measurement> ours;
  double fewest_events = 1;
  for (const Series& series : results.series) {
    if (!series.workload->TimesBerth()) {
      AddGoalsOfTheGuard(series, goals);
      continue;
    }
    if (series.by_contender.size() > 1) AddGoalsAgainstRivals(series, goals);
    ours[series.workload->name] = series.Median(Contender::kBerth);
    for (const Measurement& run : series.by_contender.at(Contender::kBerth)) {
      fewest_events = std::min(fewest_events, run.events / run.pods);
    }
  }
  const auto compare = [&](std::string_view name, std::string_view what, std::string_view other,
                           double Measurement::* figure, Bound bound, double target) {
    if (ours.contains(name) && ours.contains(other))
      goals.push_back({name, what, ours[name].*figure / ours[other].*figure, bound, target});
  };
  constexpr auto kRate = &Measurement::pods_per_second;
  compare("slots", "pods/s, to plain", "plain", kRate, Bound::kAtLeast, 0.9);
  compare("booked", "pods/s, to unbooked", "unbooked", kRate, Bound::kAtLeast, 0.9);
  compare("backlog", "p99, to steady", "steady", &Measurement::p99_ms, Bound::kAtMost, 1.5);
  if (ours.empty()) return goals;
  goals.push_back({"all", "Events to pods, in the worst run", fewest_events, Bound::kAtLeast, 1});
  return goals;
}

}  // namespace berth::bench
