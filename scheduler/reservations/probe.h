#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// The nodes that a Reservation's slots may use: its placement, and the label that it spreads or
// packs by.
api::Placement PlacementOf(const Hold& hold);

// The same, as if nodes that are still starting were ready, and a pinned one were not cordoned.
api::Placement AwaitingNodes(api::Placement placement);

// Whether preemption is making room on the node for a pod that the hold doesn't outrank.
bool IsBeingClearedForAnother(const Cluster& cluster, const std::string& node, const Hold& hold);

// Asks the plugins about a slot, as a pod of its size.
class Probe {
 public:
  // The nodes that have room, and those that would have without some of their pods.
  struct Survey {
    std::vector<NodeIndex> open;
    std::vector<NodeIndex> crowded;
    std::string rejections;
  };

  // It gives way to the pods of `priority` and above that preemption is clearing room for.
  Probe(Cluster& cluster, const Profile& profile, const api::Resources& size,
        api::Placement placement, int64_t priority);

  // For the rest of a slot that has pods in it, which needs no place of its own.
  void NeedNoPodPlace() { amounts_.Add(resource::kPods, -1); }

  Survey Look(std::optional<NodeIndex> only = std::nullopt);
  NodeIndex Best(Nodes nodes, std::minstd_rand& random);

  // None of them is an owner of the hold.
  std::optional<Preempt> FindVictims(const Hold& hold, Time now, std::minstd_rand& random);

  const Amounts& amounts() const { return amounts_; }

 private:
  Cluster& cluster_;
  const Profile& profile_;
  api::Pod pod_;
  Amounts amounts_;
};

}  // namespace berth::scheduler
