#include "scheduler/framework/scores.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <gtest/gtest.h>

#include "scheduler/framework/arithmetic.h"
#include "testing/rig/either_cpu.h"

namespace berth::scheduler {
namespace {

class VectorizedTest : public testing::OnEitherCpu {};
INSTANTIATE_TEST_SUITE_P(, VectorizedTest, ::testing::Bool(), VectorizedTest::NameOf);

TEST_P(VectorizedTest, NormalizeEqualsIntegerDivision) {
  for (int round = 0; round < 500; ++round) {
    const int64_t highest = 1 + Amount(int64_t{1} << 55);
    std::vector<int64_t> scores = {highest};
    for (int64_t n = UpTo(70); n > 0; --n) scores.push_back(NearAPercentOf(highest));
    std::vector<int64_t> expected = scores;
    for (int64_t& score : expected) score = 100 * score / highest;
    Normalize(scores);
    ASSERT_EQ(scores, expected) << "of " << highest;
  }
}

TEST_P(VectorizedTest, WeightedScoresAddUpBeyond32Bits) {
  for (const int64_t weight : {1, 3, 2'147'483'647}) {
    std::vector<int64_t> scores(37);
    for (int64_t& score : scores) score = UpTo(kMaxScore);
    std::vector<int64_t> totals(scores.size(), 7);
    AddWeighted(scores, weight, totals);
    for (size_t i = 0; i < scores.size(); ++i) ASSERT_EQ(totals[i], 7 + weight * scores[i]);
  }
}

TEST_P(VectorizedTest, EachDrawPicksTheNextOfTheHighest) {
  for (const size_t size : {1, 255, 256, 257, 512, 1001}) {
    std::vector<int64_t> scores(size);
    for (int64_t& score : scores) score = UpTo(3);
    const int64_t highest = std::ranges::max(scores);
    std::vector<size_t> ties;
    for (size_t i = 0; i < size; ++i) {
      if (scores[i] == highest) ties.push_back(i);
    }
    for (size_t draw = 0; draw <= ties.size(); ++draw) {
      ASSERT_EQ(PickHighest(scores, draw), ties[draw % ties.size()]);
    }
  }
}

TEST_P(VectorizedTest, ConversionsEqualTheStandardOnes) {
  for (int round = 0; round < 20'000; ++round) {
    const int64_t integer = Amount(int64_t{1} << 62);
    ASSERT_EQ(ToDouble(integer), static_cast<double>(integer));
    const double half = static_cast<double>(Amount(int64_t{1} << 53)) / 2;
    for (const double value : {std::nextafter(half, 0), half, std::nextafter(half, kTwoTo52)}) {
      ASSERT_EQ(RoundDown(value), static_cast<int64_t>(value));
      ASSERT_EQ(RoundHalfUp(value), std::llround(value));
    }
  }
}

TEST(HighestScore, MayBeNegative) {
  const std::vector<int64_t> scores = {-30, -10, -20, -10};
  EXPECT_EQ(PickHighest(scores, 0), 1);
  EXPECT_EQ(PickHighest(scores, 1), 3);
}

}  // namespace
}  // namespace berth::scheduler
