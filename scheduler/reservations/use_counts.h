#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/framework/cluster.h"
#include "scheduler/reservations/hold.h"

namespace berth::scheduler {

// One entry of one quota.
struct QuotaLine {
  std::shared_ptr<const api::ResourceQuota> quota;
  const api::ResourceQuota::Entry* entry = nullptr;
};

using ByLine = Amounts;  // With the number of a QuotaLine for a ResourceId.

// What a slot holds beyond what its pods are charged for.
struct IdleRoom {
  const Hold* hold = nullptr;
  const Hold::Slot* slot = nullptr;
  ByLine by_line;
};

// By the rank of their holds.
std::vector<IdleRoom> IdleRoomsOf(const Cluster& cluster, const std::vector<QuotaLine>& lines,
                                  std::vector<const Hold*> holds);

// The sums that quotas and caps limit in one namespace.
struct NamespaceUse {
  void AddPod(const api::Pod& pod, ByLine& by_line) const;  // Saturates.

  std::vector<QuotaLine> lines;
  ByLine idle;
  ByLine bound_pods;
  std::vector<PodPtr> pending_pods;
  api::NameMap<int64_t> held;    // By resource: all of every slot that is not spent.
  std::set<const Hold*> asking;  // All that ask autoscalers for nodes, and perhaps others.
};

// Keeps each NamespaceUse from the first question about it. Later ones count again the holds that
// have changed, and all pods if any has. So a review doesn't cost as much as its whole namespace.
class UseCounts {
 public:
  // The namespace must have a hold. Valid until the next change.
  const NamespaceUse& Of(const Cluster& cluster, const std::string& ns) const;

  void OnChanged(const Hold& hold);
  void OnErased(const Hold& hold);
  void OnPodsChanged(const std::string& ns);
  void Forget(const std::string& ns) { counts_.erase(ns); }  // As when a quota has changed.

 private:
  // What one hold has added to the sums.
  struct Part {
    ByLine idle;
    api::Resources held;
  };
  struct Count {
    void Add(const Part& part, int64_t sign);
    void Subtract(const Hold& hold);
    void RecountHolds(const Cluster& cluster);
    void RecountPods(const Cluster& cluster, const std::string& ns);

    NamespaceUse use;
    std::unordered_map<const Hold*, Part> parts;
    std::set<const Hold*> changed;
    bool have_pods_changed = true;
  };

  mutable std::map<std::string, Count> counts_;  // By namespace.
};

}  // namespace berth::scheduler
