#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "api/device_class.h"
#include "api/resource_slice.h"
#include "base/result.h"
#include "scheduler/devices/matcher.h"

namespace berth::scheduler::devices {

// The cluster's devices and their classes. It knows nothing of who uses them. It is for one thread,
// as even its const methods fill caches.
class Inventory {
 public:
  // Devices that the same nodes reach, in the order in which they are allocated.
  struct Group {
    std::vector<DeviceNumber> devices;
    // A pool here lacks slices or contradicts itself, so nobody can say what "all devices" are.
    bool has_incomplete_pool = false;
  };

  // The devices of a slice that is not for one node.
  struct SharedGroup : Group {
    const api::ResourceSlice* slice = nullptr;

    bool Serves(const api::ObjectMeta& node) const {
      return !slice->node_selector || api::Matches(*slice->node_selector, node);
    }
  };

  Inventory() = default;
  Inventory(const Inventory&) = delete;  // Matchers point into it.
  Inventory& operator=(const Inventory&) = delete;

  // Each adds an object, or replaces the one of its name. Removing an unknown one does nothing.
  void Apply(std::shared_ptr<const api::ResourceSlice> slice);
  void Apply(std::shared_ptr<const api::DeviceClass> device_class);
  void Remove(const api::ResourceSlice& slice);
  void Remove(const api::DeviceClass& device_class);

  // A device keeps its number while it is offered or retained, and then another may get it. Retain
  // a device that is in use, so that it stays busy if its slice comes late, or goes and returns.
  DeviceNumber Retain(const api::DeviceId& id);
  void Release(DeviceNumber number);  // Once for each Retain.
  std::optional<DeviceNumber> Find(const api::DeviceId& id) const;
  size_t number_limit() const { return entries_.size(); }  // Above every number.

  api::DeviceId IdOf(DeviceNumber number) const;
  // Both are null unless the device is offered: it is in the highest generation of a pool that
  // names no device twice.
  const api::Device* DeviceOf(DeviceNumber number) const { return entries_[number].device; }
  const api::ResourceSlice* SliceOf(DeviceNumber number) const { return entries_[number].slice; }

  const Group& LocalTo(const std::string& node) const;
  const std::map<std::string, SharedGroup>& shared() const { return shared_; }  // By slice.
  std::vector<DeviceNumber> ReachableFrom(const api::ObjectMeta& node) const;   // Local ones first.
  bool Reaches(const api::ObjectMeta& node, DeviceNumber number) const;

  const api::DeviceClass* FindClass(const std::string& name) const;

  // Fails if the class is missing or a selector doesn't compile. The result follows later changes
  // of slices, but not of the class, and must not outlive the inventory.
  Result<Matcher> MatcherFor(const std::string& device_class,
                             std::span<const std::string> selectors) const;
  const SelectorCache& selector_cache() const { return selector_cache_; }

 private:
  using PoolKey = std::pair<std::string, std::string>;  // The driver and the name.

  struct Pool {
    std::map<std::string, std::shared_ptr<const api::ResourceSlice>> slices;  // Of any generation.
    std::vector<DeviceNumber> offered;
  };

  struct Node : Group {
    std::map<PoolKey, Group> by_pool;  // What the Group is joined from.
  };

  struct Number {
    std::string key;  // In `numbers_`.
    int32_t users = 0;
  };

  // Replaces the pool's slice of that name, or with null removes it.
  void Change(const PoolKey& key, const std::string& name,
              std::shared_ptr<const api::ResourceSlice> slice);
  void Withdraw(const PoolKey& key, const Pool& pool);
  void Offer(const PoolKey& key, Pool& pool);
  DeviceNumber Offer(const api::ResourceSlice& slice, const api::Device& device);
  void Rejoin(const std::string& node);

  std::map<PoolKey, Pool> pools_;
  absl::flat_hash_map<std::string, PoolKey> pool_of_slice_;
  absl::flat_hash_map<std::string, Node> nodes_;
  std::map<std::string, SharedGroup> shared_;
  absl::flat_hash_map<std::string, std::shared_ptr<const api::DeviceClass>> classes_;

  absl::flat_hash_map<std::string, DeviceNumber> numbers_;
  std::vector<Number> owners_;        // By number.
  std::vector<DeviceEntry> entries_;  // By number.
  std::vector<DeviceNumber> spare_numbers_;
  uint64_t last_revision_ = 0;

  mutable SelectorCache selector_cache_;
};

}  // namespace berth::scheduler::devices
