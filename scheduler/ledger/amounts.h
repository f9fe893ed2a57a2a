#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "api/pod.h"
#include "api/resources.h"

namespace berth::scheduler {

// The number of a column in the ledger. Other resources get theirs when first seen.
using ResourceId = uint32_t;

namespace resource {
enum : ResourceId {
  // These are counted like resources, but no node has them as allocatable.
  kEgressRequest,
  kEgressLimit,
  kIngressRequest,
  kIngressLimit,
  kPaddedCpu,
  kPaddedMemory,

  kPods,
  kCpu,
  kMemory,
  kEphemeralStorage,
};

inline bool IsAllocatable(ResourceId id) { return id >= kPods; }
inline bool IsExtended(ResourceId id) { return id > kEphemeralStorage; }  // Huge pages too.
// What a pod and a slot are compared by. Every slot has one place for a pod, and a Pool's others
// come from the node.
inline bool IsSized(ResourceId id) {
  return id == kEgressRequest || id == kIngressRequest || id > kPods;
}
}  // namespace resource

// What a pod or a slot takes, by column. Sorted, with no zeros.
class Amounts {
 public:
  struct Entry {
    ResourceId id;
    int64_t amount;

    auto operator<=>(const Entry&) const = default;
  };

  int64_t operator[](ResourceId id) const;
  void Add(ResourceId id, int64_t amount);
  void Add(const Amounts& other, int64_t times = 1);

  // What is left after taking `other` out; nothing of a resource that `other` has more of.
  Amounts Without(const Amounts& other) const;

  // Resource by resource, of amounts that are not negative.
  friend Amounts Min(const Amounts& a, const Amounts& b) { return a.Without(a.Without(b)); }
  friend Amounts Max(Amounts a, const Amounts& b) {
    a.Add(b.Without(a));
    return a;
  }

  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool operator==(const Amounts&) const = default;

  // An order for keys, which says nothing of what fits in what.
  std::strong_ordering operator<=>(const Amounts& other) const {
    return std::lexicographical_compare_three_way(begin(), end(), other.begin(), other.end());
  }

 private:
  boost::container::small_vector<Entry, 5> entries_;
};

// Gives each resource name a number, for good.
class ResourceNames {
 public:
  ResourceNames();

  ResourceId Intern(std::string_view name);
  std::optional<ResourceId> Find(std::string_view name) const;
  const std::string& Name(ResourceId id) const { return names_[id]; }
  size_t size() const { return names_.size(); }

  Amounts Measure(const api::Resources& resources);
  Amounts Measure(const api::Pod::Spec& pod);

 private:
  std::vector<std::string> names_;
  api::NameMap<ResourceId> ids_;
};

}  // namespace berth::scheduler
