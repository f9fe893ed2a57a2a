#include "e2e/bench/results.h"

#include <algorithm>
#include <array>

namespace berth::bench {
namespace {

using Bound = Goal::Bound;

// How many times kube-scheduler's rate Berth should reach.
const std::map<std::string_view, double> kSpeedUps = {
    {"plain", 2.5}, {"varied", 2.5}, {"deployments", 2.5}, {"spread", 5}, {"anti-affinity", 5}};

void AddGoalsAgainstRivals(const Series& series, std::vector<Goal>& goals) {
  const Workload& workload = *series.workload;
  const Measurement ours = series.Median(Contender::kBerth);
  const auto add = [&](std::string_view what, double Measurement::* figure, Contender rival,
                       Bound bound, double target) {
    goals.push_back(
        {workload.name, what, ours.*figure / series.Median(rival).*figure, bound, target});
  };
  constexpr Contender kStock = Contender::kKubeScheduler;
  if (const double* speed_up = api::Find(kSpeedUps, workload.name)) {
    constexpr auto kRate = &Measurement::pods_per_second;
    add("pods/s, to kube-scheduler", kRate, kStock, Bound::kAtLeast, *speed_up);
    add("pods/s, to the limit", kRate, Contender::kLimit, Bound::kAtLeast, 0.75);
    add("CPU, to kube-scheduler", &Measurement::cpu_ms_per_pod, kStock, Bound::kAtMost, 1.0 / 8);
    add("memory, to kube-scheduler", &Measurement::peak_mib, kStock, Bound::kAtMost, 1.0 / 3);
  } else if (workload.name == "devices") {
    add("pods/s, to kube-scheduler", &Measurement::pods_per_second, kStock, Bound::kAtLeast, 3);
  } else if (workload.question == Workload::Question::kLatency) {
    add("p99, to kube-scheduler", &Measurement::p99_ms, kStock, Bound::kAtMost, 1);
  } else if (workload.question == Workload::Question::kBurst) {
    add("time, to kube-scheduler", &Measurement::seconds_to_last, kStock, Bound::kAtMost, 1);
  }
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
  constexpr std::array kNames = {"Berth", "kube-scheduler", "Bindings only", "unguarded",
                                 "guarded"};
  return kNames.at(static_cast<size_t>(contender));
}

Measurement Series::Median(Contender contender) const {
  using M = Measurement;
  std::vector<Measurement> all = by_contender.at(contender);
  Measurement median;
  for (const auto figure :
       {&M::pods, &M::pods_per_second, &M::p99_ms, &M::seconds_to_last, &M::events,
        &M::pods_per_second_with_events, &M::cpu_ms_per_pod, &M::peak_mib, &M::guard_reviews}) {
    std::ranges::sort(all, {}, figure);
    median.*figure = (all[(all.size() - 1) / 2].*figure + all[all.size() / 2].*figure) / 2;
  }
  return median;
}

std::vector<Goal> GoalsOf(const Results& results) {
  std::vector<Goal> goals;
  if (results.size != Size() || results.series.empty()) return goals;
  std::map<std::string_view, double> rates;
  double fewest_events = 1;
  for (const Series& series : results.series) {
    if (!series.workload->TimesBerth()) {
      AddGoalsOfTheGuard(series, goals);
      continue;
    }
    if (series.by_contender.size() > 1) AddGoalsAgainstRivals(series, goals);
    rates[series.workload->name] = series.Median(Contender::kBerth).pods_per_second;
    for (const Measurement& run : series.by_contender.at(Contender::kBerth)) {
      fewest_events = std::min(fewest_events, run.events / run.pods);
    }
  }
  if (rates.contains("slots") && rates.contains("plain")) {
    goals.push_back(
        {"slots", "pods/s, to plain", rates["slots"] / rates["plain"], Bound::kAtLeast, 0.9});
  }
  if (rates.contains("booked") && rates.contains("unbooked")) {
    goals.push_back({"booked", "pods/s, to unbooked", rates["booked"] / rates["unbooked"],
                     Bound::kAtLeast, 0.9});
  }
  if (rates.empty()) return goals;
  goals.push_back({"all", "Events to pods, in the worst run", fewest_events, Bound::kAtLeast, 1});
  return goals;
}

}  // namespace berth::bench
