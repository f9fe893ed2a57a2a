#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "scheduler/volumes/assumed_volumes.h"

namespace berth::scheduler {

// Works out, for any node, whether a pod's claims have or could get volumes there. It counts the
// choices made for other pods that are still on their way. Valid until the cluster changes.
class VolumePlanner {
 public:
  struct Plan {
    std::vector<ClaimAndVolume> pairs;  // For the claims that waited for a node.
    bool out_of_reach = false;          // A bound volume is.
    bool volume_missing = false;        // A bound volume doesn't exist.
    bool nothing_to_bind = false;
    bool storage_short = false;
  };

  // Fails if a claim is unusable, or is unbound although it doesn't wait for a node.
  static Result<VolumePlanner> For(const api::Pod& pod, const Cluster& cluster);

  Plan On(const api::ObjectMeta& node) const;

 private:
  // A claim that waits for its first consumer, and the volumes that would suit it.
  struct Waiting {
    ClaimPtr claim;
    std::shared_ptr<const api::StorageClass> storage_class;
    std::string selected_node;
    VolumePtr promised;  // Set aside for this claim already.
    std::vector<VolumePtr> anywhere;
    std::multimap<std::string_view, VolumePtr> by_host;  // Local ones, which are many.
  };

  explicit VolumePlanner(const Catalog& catalog) : catalog_(&catalog) {}
  static void FindCandidates(Waiting& waiting, const Cluster& cluster);
  static VolumePtr Match(const Waiting& waiting, const api::ObjectMeta& node, const Plan& plan);
  void Provision(const Waiting& waiting, const api::ObjectMeta& node, Plan& plan) const;

  const Catalog* catalog_;
  std::vector<VolumePtr> bound_;  // Null for one that doesn't exist.
  std::vector<Waiting> waiting_;  // The smallest first.
};

}  // namespace berth::scheduler
