#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// The nodes that a Reservation's slots may use: its placement, and the label that it spreads or
// packs by.
api::Placement PlacementOf(const Hold& hold);

void KeepOffVirtualNodes(api::Placement& placement);

// The same, as if nodes that are still starting were ready, and a pinned one were not cordoned.
api::Placement AwaitingNodes(const Cluster& cluster, api::Placement placement);

bool IsStartupTaint(const Cluster& cluster, const api::Taint& taint);

// Whether preemption is making room on the node for a pod that the hold doesn't outrank.
bool IsBeingClearedForAnother(const Cluster& cluster, const std::string& node, const Hold& hold);

const Profile& BuiltInProfileOf(const Cluster& cluster);

// The profile that judges the hold's slots: that of the pod which they are like, or else
// `built_in`.
const Profile& ProfileFor(const Hold& hold, const Profile& built_in);

// Room that preemption is clearing for any pod can't be newly held, except by preempting.
inline constexpr int64_t kBelowAllPods = std::numeric_limits<int64_t>::min();

// Only a pod that could preempt a shield drives a slot away by being nominated to its node.
inline constexpr int64_t kAboveShields = api::ShieldPod::kPriority + 1;

// Asks the plugins about a slot, as a pod of its size.
class Probe {
 public:
  // The nodes that have room, and those that would have without some of their pods.
  struct Survey {
    std::vector<NodeIndex> open;
    std::vector<NodeIndex> crowded;
    std::string rejections;
  };

  // It gives way to the pods of `priority` and above that preemption is clearing room for. With
  // `like`, it is that pod in all else, and `placement` must select no node that the pod doesn't.
  Probe(Cluster& cluster, const Profile& profile, const api::Resources& size,
        api::Placement placement, int64_t priority, const api::Pod* like = nullptr);

  // For the rest of a slot that has pods in it, which needs no place of its own.
  void NeedNoPodPlace() { amounts_.Add(resource::kPods, -1); }

  Survey Look() { return Look(FeasibleNodes(cluster_.nodes())); }
  Survey Look(NodeIndex only) { return Look(FeasibleNodes(cluster_.nodes(), only)); }
  Survey Look(Nodes among) { return Look(FeasibleNodes(cluster_.nodes(), among)); }
  bool Fits(NodeIndex node) { return !Look(node).open.empty(); }
  NodeIndex Best(Nodes nodes, std::minstd_rand& random);

  // None of them is an owner of the hold, has claimed a booked slot, or is `spared`.
  std::optional<Preempt> FindVictims(const Hold& hold, Time now, std::minstd_rand& random,
                                     const std::function<bool(const api::Pod&)>& spared = {});

  const Amounts& amounts() const { return amounts_; }

 private:
  Survey Look(FeasibleNodes feasible_nodes);
  const Profile& profile() const { return narrowed_ ? *narrowed_ : profile_; }

  Cluster& cluster_;
  const Profile& profile_;
  std::optional<Profile> narrowed_;
  api::Pod pod_;
  Amounts amounts_;
};

}  // namespace berth::scheduler
