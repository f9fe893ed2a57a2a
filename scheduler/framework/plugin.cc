#include "scheduler/framework/plugin.h"

#include <algorithm>

namespace berth::scheduler {

void Normalize(Scores scores) {
  const int64_t highest = std::ranges::max(scores);
  if (highest == 0) return;
  for (int64_t& score : scores) score = kMaxScore * score / highest;
}

}  // namespace berth::scheduler
