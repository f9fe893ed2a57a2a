#include "scheduler/plugins/load_scores.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "scheduler/framework/arithmetic.h"
#include "scheduler/framework/vectorized.h"

namespace berth::scheduler {
namespace {

bool AreAllSmall(Ledger::Column amounts) {
  return Vectorized([=] {
    int64_t bits = 0;
    for (const int64_t amount : amounts) bits |= amount;
    return bits < kSmallLimit;
  });
}

template <auto kPercent>
void AddPercentages(Load load, Share share, std::span<int32_t> sums, std::span<int32_t> weights) {
  Vectorized([=] {
    const auto weight = static_cast<int32_t>(load.weight);
    for (size_t row = 0; row < sums.size(); ++row) {
      const int64_t all = load.allocatable[row];
      const int64_t used = std::min(load.used[row] + load.asked, all);
      const int64_t part = share == Share::kUsed ? used : all - used;
      sums[row] += weight * static_cast<int32_t>(kPercent(part, all + (all == 0 ? 1 : 0)));
      weights[row] += all == 0 ? 0 : weight;
    }
  });
}

// Meaningless if the node has none of the resource.
double UsedFraction(const Load& load, size_t row) {
  const double fraction = ToDouble(load.used[row] + load.asked) / ToDouble(load.allocatable[row]);
  return fraction < 1 ? fraction : 1;
}

// Here and below, the same operations in the same order as kube-scheduler, since the result is
// truncated.
int32_t BalanceOf(double deviation) { return static_cast<int32_t>((1 - deviation) * kMaxScore); }

double DeviationOfTwo(double a, double b) { return std::abs((a - b) / 2); }

double StandardDeviation(std::span<const double> values) {
  if (values.size() < 2) return 0;
  if (values.size() == 2) return DeviationOfTwo(values[0], values[1]);
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / count);
}

void ScoreByBalanceOfTwo(Load a, Load b, Nodes nodes, Scores scores) {
  std::vector<int32_t> by_row(a.used.size());
  Vectorized([a, b, by_row = std::span(by_row)] {
    for (size_t row = 0; row < by_row.size(); ++row) {
      const double deviation = DeviationOfTwo(UsedFraction(a, row), UsedFraction(b, row));
      const bool has_both = (a.allocatable[row] != 0) & (b.allocatable[row] != 0);
      by_row[row] = BalanceOf(has_both ? deviation : 0);
    }
  });
  PickRows(by_row, nodes, scores);
}

}  // namespace

void ScoreByMean(std::span<const Load> loads, Share share, Nodes nodes, Scores scores) {
  if (loads.empty()) return;
  std::vector<int32_t> sums(loads[0].used.size());
  std::vector<int32_t> weights(sums.size());
  for (const Load& load : loads) {
    AreAllSmall(load.allocatable) ? AddPercentages<SmallPercent>(load, share, sums, weights)
                                  : AddPercentages<Percent>(load, share, sums, weights);
  }
  // A quotient of 32-bit integers truncates alike as a double.
  Vectorized([sums = std::span(sums), weights = std::span(weights)] {
    for (size_t row = 0; row < sums.size(); ++row) {
      sums[row] = static_cast<int32_t>(static_cast<double>(sums[row]) / std::max(weights[row], 1));
    }
  });
  PickRows(sums, nodes, scores);
}

void ScoreByBalance(std::span<const Load> loads, Nodes nodes, Scores scores) {
  if (loads.size() == 2) {
    ScoreByBalanceOfTwo(loads[0], loads[1], nodes, scores);
    return;
  }
  std::vector<double> fractions(loads.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    size_t count = 0;
    for (const Load& load : loads) {
      if (load.allocatable[nodes[i]] != 0) fractions[count++] = UsedFraction(load, nodes[i]);
    }
    scores[i] = BalanceOf(StandardDeviation(std::span(fractions).first(count)));
  }
}

void ScoreByGainInBalance(std::span<const Load> loads, Nodes nodes, Scores scores) {
  std::vector<Load> without_pod(loads.begin(), loads.end());
  for (Load& load : without_pod) load.asked = 0;
  std::vector<int64_t> before(scores.size());
  ScoreByBalance(without_pod, nodes, before);
  ScoreByBalance(loads, nodes, scores);
  Vectorized([scores, before = before.data()] {
    constexpr int32_t kHalf = kMaxScore / 2;
    for (size_t i = 0; i < scores.size(); ++i) {
      scores[i] = kHalf + (kHalf + static_cast<int32_t>(scores[i] - before[i])) / 2;
    }
  });
}

}  // namespace berth::scheduler
