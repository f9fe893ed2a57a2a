#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "api/meta.h"
#include "api/pod.h"
#include "api/selector.h"

namespace berth::api {

// The part of a ResourceQuota that limits pods and what they ask for.
struct ResourceQuota {
  static constexpr Kind kKind{"v1", "ResourceQuota", "resourcequotas"};
  static constexpr std::string_view kPriorityClassScope = "PriorityClass";

  // One line of `spec.hard`. Amounts are in the units of Resources, but here a zero forbids.
  struct Entry {
    std::string name;      // As written: "requests.cpu", "count/pods".
    std::string resource;  // "cpu", "pods"
    bool of_limits = false;
    int64_t hard = 0;

    int64_t UseBy(const Pod::Spec& pod) const;
    std::string ToString(int64_t amount) const;  // "requests.cpu=4"
    bool operator==(const Entry&) const = default;
  };

  ObjectMeta meta;
  std::vector<Entry> entries;
  std::vector<Requirement> scopes;  // Each key is a scope's name.

  // Whether such a pod is within all of its scopes.
  bool Counts(const QuotaTraits& pod) const;

  // A quota has no generation to tell by.
  bool HasSpecOf(const ResourceQuota& other) const {
    return entries == other.entries && scopes == other.scopes;
  }
};

}  // namespace berth::api
