#pragma once

#include <cstdint>
#include <span>

// Vectorised operations on the scores of many nodes. No score may be negative.
namespace berth::scheduler {

inline constexpr int64_t kMaxScore = 100;

using Scores = std::span<int64_t>;

// Sets each score to that of its row. Scoring every row and then picking is quicker than gathering
// each column for the wanted rows, which must be in rising order.
void PickRows(std::span<const int32_t> by_row, std::span<const uint32_t> rows, Scores scores);

// Scales scores so that the highest is kMaxScore.
void Normalize(Scores scores);

// Adds `weight` times each score to its total.
void AddWeighted(std::span<const int64_t> scores, int64_t weight, Scores totals);

// The position of the highest score, of at least one. `draw` picks among equals.
size_t PickHighest(std::span<const int64_t> scores, size_t draw);

}  // namespace berth::scheduler
