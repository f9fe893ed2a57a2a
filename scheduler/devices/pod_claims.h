#pragma once

#include <optional>
#include <vector>

#include "scheduler/devices/allocator.h"
#include "scheduler/devices/claim_book.h"

namespace berth::scheduler::devices {

// A pod's claims as they are now, ready to be tried on nodes. It must not outlive the next event.
class PodClaims {
 public:
  // An error says why the pod can go to no node.
  static Result<PodClaims> Of(const api::Pod& pod, const Cluster& cluster);

  const std::vector<ClaimPtr>& all() const { return all_; }
  const std::vector<ClaimPtr>& unallocated() const { return unallocated_; }

  // The first whose devices the node doesn't reach. Null if there is none.
  ClaimPtr OutOfReachFrom(const api::ObjectMeta& node) const;

  // For the unallocated ones. With `may_recall`, devices count as free that borrowers have.
  Result<Fit> Fits(NodeIndex node, bool may_recall) const;
  bool WouldTakeWhatIsHeld(NodeIndex node, bool may_recall) const;

  // Among the devices that are free now, and of those the ones that `prefers` if they will do.
  // Nothing if they don't fit, or would take what is held.
  std::optional<std::vector<api::DeviceAllocation>> Allocate(
      NodeIndex node, const std::function<bool(DeviceNumber)>& prefers) const;

 private:
  explicit PodClaims(const Cluster& cluster) : cluster_(&cluster), book_(&ClaimBookOf(cluster)) {}

  bool IsBusy(DeviceNumber device, bool may_recall) const;
  std::optional<std::vector<api::DeviceAllocation>> AllocateAmong(
      NodeIndex node, bool may_recall, const std::function<bool(DeviceNumber)>& may_use) const;

  const Cluster* cluster_;
  const ClaimBook* book_;
  std::vector<ClaimPtr> all_;
  std::vector<ClaimPtr> unallocated_;
  std::vector<std::pair<ClaimPtr, const api::DeviceAllocation*>> allocated_;
  std::optional<Allocator> allocator_;
};

}  // namespace berth::scheduler::devices
