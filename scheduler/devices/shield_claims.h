#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scheduler/devices/claim_book.h"
#include "scheduler/framework/decision.h"
#include "scheduler/reservations/alarms.h"

namespace berth::scheduler::devices {

// Create this claim in Berth's namespace if it is missing, and allocate it the device. The watch
// tells what came of it.
struct CreateShieldClaim {
  std::string name;
  std::string device_class;
  api::DeviceId device;
  std::string node;
};

struct DeleteShieldClaim {
  api::ObjectMeta claim;
  // Clear its allocation first: kube-scheduler wakes its pods for that, but not for a deletion.
  bool frees_the_device = false;
};

// Have the admission policy keep these devices from other schedulers, and no others.
struct ListHeldDevices {
  std::set<std::string> keys;
};

// Shows held devices to other schedulers, by a claim of Berth's for each. In the Cluster's state.
//
// A slot holds a number of devices, so a node has as many such claims as the ledger has idle there.
// Which devices they have is decided here, and changes only when a pod takes one.
class ShieldClaims {
 public:
  explicit ShieldClaims(Cluster& cluster) : cluster_(cluster), book_(ClaimBookOf(cluster)) {}

  // Unless `enabled`, those that are found are removed.
  void Use(std::string ns, bool enabled);
  bool IsOne(const api::ObjectMeta& claim) const;

  // Returns the node of its device, if that is known.
  std::string Store(const ClaimPtr& claim, bool exists);
  void SetListed(std::set<std::string> keys);  // As stored, until this replica leads.

  // Whether a claim of Berth's has the device, or may at any moment.
  bool MayHave(DeviceNumber device) const { return shields_.contains(device); }
  bool HasAny() const { return !shields_.empty(); }
  bool HasBareDevices(const std::string& node) const;

  void Visit(const std::string& node);

  // Berth is about to take a claim off the device. If another has it too, other schedulers will
  // forget that, and a shield must remind them.
  void NoteRelease(DeviceNumber device);

  std::optional<Time> NextDue() const;

  // Returns the node that it has seen to, if any.
  std::string Step(Time now, Decisions& decisions);

 private:
  struct Shield {
    std::string node;
    ClaimPtr claim;  // Null until the watch shows it.
    Time asked;      // For its creation or its deletion.
    bool is_going = false;
    bool has_overlapped = false;  // Other schedulers forget it when that other claim goes.

    bool Stands() const { return claim && claim->allocation && !is_going && !claim->meta.deleted; }
  };

  // The devices that should have a shield, with the class of each.
  using Wanted = std::map<DeviceNumber, std::string>;

  Wanted WantedOn(NodeIndex node) const;
  void List(const std::string& node, const Wanted& wanted);
  void Raise(const std::string& node, const Wanted& wanted, Time now, Decisions& decisions);
  void Lower(const std::string& node, const Wanted& wanted, Time now, Decisions& decisions);
  Shield& Enter(const api::DeviceId& id, const std::string& node);
  void Erase(DeviceNumber device);

  Cluster& cluster_;
  ClaimBook& book_;
  std::string ns_;
  bool enabled_ = false;
  bool has_led_ = false;
  std::map<DeviceNumber, Shield> shields_;
  std::map<std::string, DeviceNumber> by_name_;
  std::map<std::string, std::set<DeviceNumber>> by_node_;
  std::map<std::string, ClaimPtr> strays_;  // They have no allocation, and we asked for none.
  std::set<DeviceNumber> to_remind_of_;
  Alarms<std::string> visits_;

  std::set<std::string> inherited_list_;
  std::map<std::string, std::set<std::string>> listed_;  // By node.
  bool is_list_stale_ = false;
};

// Const if the cluster is.
auto& ShieldClaimsOf(auto& cluster) { return cluster.template State<ShieldClaims>(); }

}  // namespace berth::scheduler::devices
