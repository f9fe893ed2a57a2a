#include "scheduler/framework/scores.h"

#include <algorithm>

#include "scheduler/framework/arithmetic.h"
#include "scheduler/framework/vectorized.h"

namespace berth::scheduler {
namespace {

int64_t HighestOf(std::span<const int64_t> scores) {
  return Vectorized([=] {
    int64_t highest = scores.empty() ? 0 : scores[0];
    for (const int64_t score : scores) highest = std::max(highest, score);
    return highest;
  });
}

size_t CountOf(int64_t wanted, std::span<const int64_t> scores) {
  return Vectorized([=] {
    size_t count = 0;
    for (const int64_t score : scores) count += score == wanted ? 1 : 0;
    return count;
  });
}

}  // namespace

void PickRows(std::span<const int32_t> by_row, std::span<const uint32_t> rows, Scores scores) {
  Vectorized([=] {
    if (rows.size() == by_row.size()) {
      std::ranges::copy(by_row, scores.begin());
    } else {
      for (size_t i = 0; i < rows.size(); ++i) scores[i] = by_row[rows[i]];
    }
  });
}

void Normalize(Scores scores) {
  const int64_t highest = HighestOf(scores);
  if (highest == 0) return;
  Vectorized([=] {
    for (int64_t& score : scores) score = Percent(score, highest);
  });
}

void AddWeighted(std::span<const int64_t> scores, int64_t weight, Scores totals) {
  Vectorized([=] {
    if (weight == 1) {  // AVX2 needs three multiplications for one of 64 bits.
      for (size_t i = 0; i < scores.size(); ++i) totals[i] += scores[i];
    } else {
      for (size_t i = 0; i < scores.size(); ++i) totals[i] += weight * scores[i];
    }
  });
}

size_t PickHighest(std::span<const int64_t> scores, size_t draw) {
  const int64_t highest = HighestOf(scores);
  size_t ties_to_pass = draw % CountOf(highest, scores);

  // Counting is vectorised and searching is not, so whole blocks are passed first.
  constexpr size_t kBlock = 256;
  size_t at = 0;
  for (; at + kBlock < scores.size(); at += kBlock) {
    const size_t ties = CountOf(highest, scores.subspan(at, kBlock));
    if (ties > ties_to_pass) break;
    ties_to_pass -= ties;
  }
  while (scores[at] != highest || ties_to_pass-- > 0) ++at;
  return at;
}

}  // namespace berth::scheduler
