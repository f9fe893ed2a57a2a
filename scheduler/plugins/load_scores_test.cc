#include "scheduler/plugins/load_scores.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <gtest/gtest.h>

#include "testing/rig/either_cpu.h"

namespace berth::scheduler {
namespace {

int64_t PlainMean(std::span<const Load> loads, Share share, NodeIndex node) {
  int64_t sum = 0;
  int64_t weights = 0;
  for (const Load& load : loads) {
    const int64_t all = load.allocatable[node];
    if (all == 0) continue;
    const int64_t used = std::min(load.used[node] + load.asked, all);
    sum += load.weight * ((share == Share::kUsed ? used : all - used) * 100 / all);
    weights += load.weight;
  }
  return weights == 0 ? 0 : sum / weights;
}

int64_t PlainBalanceOfTwo(std::span<const Load> loads, NodeIndex node) {
  std::vector<double> fractions;
  for (const Load& load : loads) {
    if (load.allocatable[node] == 0) return 100;
    fractions.push_back(std::min(1.0, static_cast<double>(load.used[node] + load.asked) /
                                          static_cast<double>(load.allocatable[node])));
  }
  return static_cast<int64_t>((1 - std::abs((fractions[0] - fractions[1]) / 2)) * 100);
}

class LoadScoresTest : public testing::OnEitherCpu {
 protected:
  // Some nodes lack a resource, some are overfull, and most would be about a whole percentage full.
  void Draw(int64_t resources) {
    const int64_t rows = 1 + UpTo(70);
    loads.clear();
    for (int64_t i = 0; i < resources; ++i) {
      auto& [allocatable, used] = columns_.at(i);
      allocatable.clear();
      used.clear();
      const int64_t most = api::Resources::kMaxAmount >> UpTo(12);
      const int64_t asked = Amount(1000);
      for (int64_t row = 0; row < rows; ++row) {
        allocatable.push_back(Amount(most));
        const int64_t total = UpTo(9) == 0 ? Amount(most << 8) : NearAPercentOf(allocatable.back());
        used.push_back(std::max<int64_t>(total - asked, 0));
      }
      loads.push_back({allocatable, used, asked, 1 + UpTo(99)});
    }
    nodes.clear();
    const bool all_fit = UpTo(1) == 0;
    for (NodeIndex row = 0; row < rows; ++row) {
      if (all_fit || UpTo(3) != 0) nodes.push_back(row);
    }
    scores.assign(nodes.size(), 0);
  }

  std::vector<Load> loads;
  std::vector<NodeIndex> nodes;
  std::vector<int64_t> scores;

 private:
  std::array<std::pair<std::vector<int64_t>, std::vector<int64_t>>, 3> columns_;
};
INSTANTIATE_TEST_SUITE_P(, LoadScoresTest, ::testing::Bool(), LoadScoresTest::NameOf);

TEST_P(LoadScoresTest, TheMeanEqualsIntegerArithmetic) {
  for (int round = 0; round < 2000; ++round) {
    Draw(round % 4);
    const Share share = UpTo(1) == 0 ? Share::kFree : Share::kUsed;
    ScoreByMean(loads, share, nodes, scores);
    for (size_t i = 0; i < nodes.size(); ++i) {
      ASSERT_EQ(scores[i], PlainMean(loads, share, nodes[i])) << "in round " << round;
    }
  }
}

TEST_P(LoadScoresTest, TheBalanceOfTwoEqualsScalarArithmetic) {
  for (int round = 0; round < 1000; ++round) {
    Draw(2);
    ScoreByBalance(loads, nodes, scores);
    std::vector<int64_t> gains(nodes.size());
    ScoreByGainInBalance(loads, nodes, gains);
    std::vector<Load> without = loads;
    for (Load& load : without) load.asked = 0;
    for (size_t i = 0; i < nodes.size(); ++i) {
      ASSERT_EQ(scores[i], PlainBalanceOfTwo(loads, nodes[i])) << "in round " << round;
      ASSERT_EQ(gains[i], 50 + (50 + scores[i] - PlainBalanceOfTwo(without, nodes[i])) / 2);
    }
  }
}

}  // namespace
}  // namespace berth::scheduler
