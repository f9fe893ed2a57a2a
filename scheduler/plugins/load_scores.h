#pragma once

#include <cstdint>
#include <span>

#include "scheduler/framework/plugin.h"

// kube-scheduler's scores by resources, vectorised. Each leaves out a resource on the nodes that
// have none of it.
namespace berth::scheduler {

// How full one resource would be on each node, with the pod on it.
struct Load {
  Ledger::Column allocatable;
  Ledger::Column used;
  int64_t asked;
  int64_t weight;
};

enum class Share { kFree, kUsed };

// The weighted mean of the percentages that would be free, or used.
void ScoreByMean(std::span<const Load> loads, Share share, Nodes nodes, Scores scores);

// The higher, the less the used fractions deviate from each other.
void ScoreByBalance(std::span<const Load> loads, Nodes nodes, Scores scores);

// The higher, the more the pod improves that balance: 75 if it changes nothing.
void ScoreByGainInBalance(std::span<const Load> loads, Nodes nodes, Scores scores);

}  // namespace berth::scheduler
