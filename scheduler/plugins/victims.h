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

// Looks on one node after another for the fewest and least important victims that will do.
//
// A pod whose room would only go back to another's slot makes no difference, and so is never a
// victim.
class VictimSearch {
 public:
  enum class Keep {
    kAll,
    kGentlest,  // A node that could only do worse than an earlier one is not put to the filters.
  };

  VictimSearch(Cycle& cycle, Keep keep) : cycle_(cycle), keep_(keep) {}

  // Returns whether eviction is known to help there.
  bool Try(NodeIndex node);

  bool has_spared_budgets() const { return has_spared_budgets_; }

  std::vector<Victims> candidates;
  FeasibleNodes::Histogram reasons;  // Of the nodes where it wouldn't.

 private:
  bool LacksOnlyResources(NodeIndex node);

  Cycle& cycle_;
  Keep keep_;
  bool has_spared_budgets_ = false;
  std::optional<FeasibleNodes> but_for_resources_;
};

// False only if the pod would lack room on the node even without any of the lesser pods there.
bool MayEvictionHelp(const Cycle& cycle, NodeIndex node);

// Whether `a` does less harm than `b`.
bool IsGentler(const Cycle& cycle, const Victims& a, const Victims& b);

// A pod that is still there long after its grace period may never go, so nobody counts on it.
bool IsStuckTerminating(const api::Pod& pod, Time now);

}  // namespace berth::scheduler
