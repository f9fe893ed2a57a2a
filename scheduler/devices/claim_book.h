#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "api/resource_claim.h"
#include "scheduler/devices/inventory.h"
#include "scheduler/framework/cluster.h"

namespace berth::scheduler::devices {

using ClaimPtr = std::shared_ptr<const api::ResourceClaim>;

// Who has which device. In the Cluster's state.
//
// The ledger counts each class of a node's own devices as a resource, which is how slots, bookings,
// loans and quotas come to cover them. This book says which devices those are. Like the ledger, it
// doesn't count shields: a device that only a claim of Berth's has is not busy.
class ClaimBook {
 public:
  // A DeviceClass that compiles, with its column in the ledger.
  struct Class {
    std::string name;
    ResourceId column = 0;
    Matcher matcher;
  };

  explicit ClaimBook(Ledger& ledger) : ledger_(ledger) {}

  const Inventory& inventory() const { return inventory_; }
  const std::vector<Class>& classes() const { return classes_; }
  void Store(const std::shared_ptr<const api::ResourceSlice>& slice, bool exists);
  void Store(const std::shared_ptr<const api::DeviceClass>& device_class, bool exists);

  // Returns the devices that the claim had before or has now, if those differ.
  std::vector<DeviceNumber> Store(const ClaimPtr& claim, bool exists);
  ClaimPtr FindClaim(const std::string& ns,
                     const std::string& name) const;  // Null if there is none.

  // Marks devices as busy that no claim shows yet, until they are released.
  std::vector<DeviceNumber> Take(const std::vector<api::DeviceId>& devices);
  void Release(const std::vector<DeviceNumber>& taken);

  // Keeps a device's number without making it busy.
  DeviceNumber Retain(const api::DeviceId& id) { return inventory_.Retain(id); }
  void Unretain(DeviceNumber device) { inventory_.Release(device); }

  bool IsBusy(DeviceNumber device) const { return device < busy_.size() && busy_[device] > 0; }
  int32_t CountUsers(DeviceNumber device) const {
    return device < busy_.size() ? busy_[device] : 0;
  }
  std::span<const ClaimPtr> ClaimsOn(DeviceNumber device) const;

  // Empty unless the device is offered, and to one node.
  const std::string& NodeOf(DeviceNumber device) const;

  // Of those that belong to a node, by the resource of each class that they are in.
  api::Resources Count(std::span<const DeviceNumber> devices) const;

  // Whether the node's slots and bookings would still find their devices after these were taken.
  bool LeavesWhatIsHeld(NodeIndex node, std::span<const DeviceNumber> taken,
                        const std::function<bool(DeviceNumber)>& is_busy) const;
  bool HasHeldDevices(NodeIndex node) const;

 private:
  struct Entry {
    ClaimPtr claim;
    std::vector<DeviceNumber> devices;
  };

  Ledger& ledger_;
  Inventory inventory_;
  std::set<std::string> class_names_;
  std::vector<Class> classes_;
  std::unordered_map<std::string, Entry> claims_;  // By key.
  std::unordered_map<DeviceNumber, std::vector<ClaimPtr>> claims_on_;
  std::vector<int32_t> busy_;  // By number.
};

// Those that an allocation makes busy.
std::vector<api::DeviceId> DevicesOf(const api::DeviceAllocation& allocation);

bool IsReservedFor(const api::ResourceClaim& claim, const std::string& pod_uid);

// Const if the cluster is.
auto& ClaimBookOf(auto& cluster) { return cluster.template State<ClaimBook>(); }

}  // namespace berth::scheduler::devices
