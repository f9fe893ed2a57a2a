#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "scheduler/framework/cycle.h"

namespace berth::scheduler {

// In the CycleState: what other plugins want of the choice of victims.
struct VictimRules {
  using Test = std::function<bool(const api::Pod&)>;

  std::vector<Test> spared;  // A pod that passes any of these is never a victim.
  Test is_nearly_done;       // Such pods are spared among equals.
};

// The pods whose eviction would let a pod onto one node.
struct Victims {
  NodeIndex node = 0;
  std::vector<PodPtr> pods;  // The most important first.
  int64_t budgets_broken = 0;
};

// The fewest and least important that will do. If none will, adds why to `reasons`.
//
// A pod whose room would only go back to another's slot makes no difference, and so is never a
// victim.
std::optional<Victims> FindVictims(Cycle& cycle, NodeIndex node, FeasibleNodes::Histogram& reasons);

// Whether `a` does less harm than `b`.
bool IsGentler(const Cycle& cycle, const Victims& a, const Victims& b);

// A pod that is still there long after its grace period may never go, so nobody counts on it.
bool IsStuckTerminating(const api::Pod& pod, Time now);

}  // namespace berth::scheduler
