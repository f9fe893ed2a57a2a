#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "api/guard.h"
#include "scheduler/devices/device_counter.h"
#include "scheduler/devices/grants.h"

namespace berth::scheduler::devices {

// The component for Dynamic Resource Allocation: it takes ResourceSlices and ResourceClaims, passes
// each event to the parts that it concerns, and is the guard for other schedulers' allocations.
class Devices final : public Component {
 public:
  explicit Devices(ComponentHost& host);

  // Any replica may ask these. Devices that are admitted are busy until the watch shows the
  // outcome.
  api::Ruling Judge(const api::AllocationReview& review, Time now);
  bool NeedsGuard() const { return counter_.HasPodsOfOurs() || shields_.HasAny(); }

  ShieldClaims& shields() { return shields_; }

  void Amend(PodPtr& pod) override { counter_.Amend(pod); }
  void Amend(NodePtr& node) override { counter_.Amend(node); }
  void OnNoLongerAssumed(const Assignment& assignment) override;
  void OnGone(const api::Pod& pod, const Resident* resident) override;
  bool Take(const AnyObject& object, bool exists) override;
  void OnCataloged(const AnyObject& object, bool has_new_spec) override;
  void OnProfile(const std::string& name, const ProfilePtr& profile) override {
    counter_.OnProfile(name, profile);
  }
  void OnChange(const Change& change) override;
  std::optional<Time> NextDue() const override;
  void Step(Time now, Decisions& decisions) override;

 private:
  void TakeSlice(const std::shared_ptr<const api::ResourceSlice>& slice, bool exists);
  void TakeClaim(const ClaimPtr& claim, bool exists);
  void OnDevicesChanged(const std::vector<DeviceNumber>& devices);
  std::optional<std::string> WhyNotAllocate(const api::AllocationReview& review) const;
  void Dismiss(const std::string& claim_uid);
  void ReportOn(const std::string& node, Decisions& decisions) const;

  ComponentHost& host_;
  Cluster& cluster_;
  ClaimBook& book_;
  ShieldClaims& shields_;
  Grants& grants_;
  DeviceCounter counter_;
  std::map<std::string, std::multiset<std::string>> nodes_of_pools_;
  std::map<std::string, std::string> nodes_of_slices_;         // Empty for one that is shared.
  std::map<std::string, std::vector<DeviceNumber>> admitted_;  // By the UID of the claim.
  Alarms<std::string> admission_ends_;
};

}  // namespace berth::scheduler::devices
