#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/devices/claim_book.h"
#include "scheduler/devices/shield_claims.h"
#include "scheduler/framework/plugin.h"
#include "scheduler/reservations/alarms.h"

namespace berth::scheduler::devices {

// Takes the claims of assumed pods from the choice of their devices until the watch shows them
// allocated and reserved, and takes that back if a pod is not bound after all. In the Cluster's
// state.
//
// The API server would let two claims have one device. So a device is written only once no claim of
// Berth's has it, and the pod is bound only once no other claim has turned up with it either.
class Grants {
 public:
  explicit Grants(Cluster& cluster) : cluster_(cluster), book_(ClaimBookOf(cluster)) {}

  // As stored, or as it is about to be. Null if it has none.
  const api::DeviceAllocation* AllocationOf(const api::ResourceClaim& claim) const;

  // Whether the claim is being given back, or may yet get an allocation that will be.
  bool IsUnsettled(const api::ObjectMeta& claim) const { return returns_.contains(claim.Key()); }

  // Devices that an assumed pod will take when a borrower has gone, by the ledger's columns.
  Amounts OwedOn(const std::string& node) const;

  void Reserve(const Assignment& assignment);
  std::optional<Decision> Start(const std::string& pod_uid);
  Status Progress(const std::string& pod_uid, Duration patience) const;
  void Withdraw(const std::string& pod_uid);  // It is not going to be bound.
  void Finish(const std::string& pod_uid);    // It has been.

  // For a pod that the claim keeps off every node that would do otherwise.
  void Deallocate(const ClaimPtr& claim, const PodPtr& pod);

  // These return the UIDs of the pods whose Progress may have changed.
  std::vector<std::string> OnClaimChanged(const api::ObjectMeta& claim,
                                          const std::set<std::string>& users);
  std::string Step(Time now, Decisions& decisions);

  void OnDevicesChanged(const std::string& node);
  std::optional<Time> NextDue() const;

  // Whether another scheduler may be allocating too. Then a pod waits a moment longer.
  std::function<bool()> has_a_rival = [] { return false; };

 private:
  struct Grant {
    Assignment assignment;
    std::vector<ClaimPtr> claims;
    std::map<std::string, api::DeviceAllocation> chosen;  // By the key of the claim.
    std::map<std::string, std::vector<DeviceNumber>>
        taken;  // Of those, until the watch shows them.
    bool has_chosen = false;
    bool may_write = false;
    bool has_written = false;
    bool has_settled = false;
    std::optional<Time> settles_at;
  };

  // A claim to be put back as it was.
  struct Return {
    PodPtr pod;
    std::string claim_uid;
    bool deallocates = false;
    std::vector<DeviceNumber> taken;  // While our write of them may be on its way.
    std::optional<Time> write_lands_by;
  };

  void Choose(Grant& grant);
  std::optional<Decision> Write(Grant& grant);
  bool IsStored(const Grant& grant) const;
  std::optional<DeviceNumber> FindOverlap(const Grant& grant) const;
  void Forget(const std::string& pod_uid);
  void GiveBack(const std::string& key, Time now, Decisions& decisions);
  void Free(const std::vector<DeviceNumber>& taken);

  Cluster& cluster_;
  ClaimBook& book_;
  std::unordered_map<std::string, Grant> grants_;           // By the UID of the pod.
  std::unordered_map<std::string, std::string> chosen_by_;  // That UID, by the key of a claim.
  std::map<std::string, std::set<std::string>>
      held_up_;                            // UIDs of those yet to be written, by node.
  std::map<std::string, Return> returns_;  // By the key of the claim.
  Alarms<std::string> grant_alarms_;
  Alarms<std::string> return_alarms_;
};

// Const if the cluster is.
auto& GrantsOf(auto& cluster) { return cluster.template State<Grants>(); }

}  // namespace berth::scheduler::devices
