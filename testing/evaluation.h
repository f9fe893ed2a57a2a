#pragma once

#include <string>
#include <vector>

#include "scheduler/engine.h"

namespace berth::scheduler {

// What the plugins make of a pod, leaving its slots aside.
struct Evaluation {
  std::vector<std::string> feasible;
  std::vector<PluginScores> scores;  // In the order of `feasible`.
  FeasibleNodes::Histogram rejections;
};

// Decides nothing. Fails if the pod as a whole is refused.
inline Result<Evaluation> Evaluate(Engine& engine, const api::Pod& pod) {
  Cluster& cluster = engine.cluster();
  const ProfilePtr* profile = api::Find(engine.profiles(), pod.spec->scheduler_name);
  if (profile == nullptr) return Fail("no profile is named {}", pod.spec->scheduler_name);
  const Amounts amounts = cluster.ledger.Measure(*pod.spec);
  Cycle cycle(cluster, **profile, pod, amounts);
  if (const std::optional<Refusal> refusal = cycle.PreFilter())
    return Fail("{}", refusal->rejections);
  FeasibleNodes feasible_nodes(cluster.nodes());
  cycle.Filter(feasible_nodes);
  const std::vector<NodeIndex> feasible = feasible_nodes.Survivors();
  Evaluation evaluation{.rejections = feasible_nodes.reasons()};
  for (const NodeIndex node : feasible) evaluation.feasible.push_back(cluster.nodes().Name(node));
  if (!feasible.empty()) evaluation.scores = cycle.Score(feasible);
  return evaluation;
}

}  // namespace berth::scheduler
