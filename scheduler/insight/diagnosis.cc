#include "scheduler/insight/diagnosis.h"

#include <algorithm>

namespace berth::scheduler {
namespace {

std::vector<Candidate> RankCandidates(Cycle& cycle, Nodes nodes) {
  const auto& slots = cycle.slots().free;
  WhatIf what_if = cycle.Suppose();
  for (const NodeIndex node : nodes) {
    if (const UsableSlots::Free* offer = api::Find(slots, node)) offer->SupposeTaken(what_if);
  }

  const std::vector<PluginScores> all_scores = cycle.Score(nodes);

  std::vector<Candidate> candidates;
  for (size_t i = 0; i < nodes.size(); ++i) {
    Candidate& candidate = candidates.emplace_back(Candidate{cycle.nodes().Name(nodes[i])});
    if (const UsableSlots::Free* offer = api::Find(slots, nodes[i])) {
      candidate.reservation =
          FindHold(cycle.cluster(), offer->slot.ns, offer->slot.holder_uid)->meta().Key();
    }
    for (const auto& [plugin, weighted] : all_scores) {
      candidate.scores.emplace_back(plugin, weighted[i]);
      candidate.total += weighted[i];
    }
  }
  std::ranges::sort(candidates, {}, [&](const Candidate& it) {
    const UsableSlots::Free* offer = api::Find(slots, *cycle.nodes().Find(it.node));
    return std::tuple(offer == nullptr, offer != nullptr ? offer->fit : UsableSlots::Fit(),
                      -it.total, std::string_view(it.node));
  });
  return candidates;
}

}  // namespace

Diagnosis Diagnose(Cluster& cluster, const Profile& profile, const api::Pod& pod, Time now,
                   const EditFilter& is_possible) {
  const Amounts amounts = cluster.ledger.Measure(*pod.spec);
  const Attempt attempt{.number = kLateAttempt.number, .started = now};
  Diagnosis diagnosis{.nodes = cluster.nodes().count()};

  Cycle whole(cluster, profile, pod, amounts, attempt);
  std::minstd_rand ties;
  if (const auto choice = whole.Run(ties)) {
    diagnosis.guest = Guest::Of(cluster, *choice);
  } else {
    diagnosis.message = choice.error().Message();
  }
  diagnosis.preemption = whole.state.Read<Preemption>().decision;
  diagnosis.awaits_victims = whole.state.Read<Preemption>().awaits_victims;

  Cycle by_node(cluster, profile, pod, amounts, attempt);
  const bool refused_whole = by_node.PreFilter().has_value();
  std::vector<NodeIndex> feasible;
  std::vector<Obstacles> rejected;
  for (const NodeIndex node : FeasibleNodes(cluster.nodes()).Survivors()) {
    Obstacles obstacles = ObstaclesOn(by_node, node);
    if (obstacles.reasons.empty() && !refused_whole) {
      feasible.push_back(node);
    } else {
      rejected.push_back(std::move(obstacles));
    }
  }
  std::ranges::sort(rejected, {}, [](const Obstacles& it) {
    return std::pair(it.Distance(), std::string_view(it.node));
  });

  if (!feasible.empty()) {
    diagnosis.candidates = RankCandidates(by_node, feasible);
  } else if (!diagnosis.guest) {
    diagnosis.remedies = FindWaysToBeAGuest(cluster, profile, pod, rejected, now);
    if (is_possible) {
      std::erase_if(diagnosis.remedies,
                    [&](const Remedy& it) { return !std::ranges::all_of(it.edits, is_possible); });
    }
    std::ranges::move(FindRemedies(cluster, profile, pod, rejected, is_possible),
                      std::back_inserter(diagnosis.remedies));
  }
  if (!refused_whole) diagnosis.rejected = std::move(rejected);
  return diagnosis;
}

}  // namespace berth::scheduler
