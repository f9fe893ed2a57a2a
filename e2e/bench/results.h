#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "e2e/bench/trial.h"

namespace berth::bench {

std::string_view NameOf(Contender contender);

// Every run of one workload.
struct Series {
  const Workload* workload = nullptr;
  std::map<Contender, std::vector<Measurement>> by_contender;

  // Of each figure by itself.
  Measurement Median(Contender contender) const;
};

struct Results {
  Size size;
  std::vector<Series> series;
};

// A ratio that Berth is meant to reach, and what it was.
struct Goal {
  enum class Bound { kAtLeast, kAtMost };

  std::string_view workload;
  std::string_view what;
  double ratio = 0;
  Bound bound = Bound::kAtLeast;
  double target = 0;

  bool met() const { return bound == Bound::kAtLeast ? ratio >= target : ratio <= target; }
};

// Those that the workloads which ran can tell. They are set for the default size only.
std::vector<Goal> GoalsOf(const Results& results);

std::string AsTables(const Results& results);  // In Markdown.
std::string AsJson(const Results& results);
std::string AsChart(const Results& results);  // Pods per second, in SVG.

}  // namespace berth::bench
