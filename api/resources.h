#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "api/quantity.h"
#include "api/string_map.h"

namespace berth::api {

inline constexpr std::string_view kCpu = "cpu";
inline constexpr std::string_view kMemory = "memory";
inline constexpr std::string_view kPods = "pods";
inline constexpr std::string_view kEphemeralStorage = "ephemeral-storage";

// Quantities by name, as users write them.
using ResourceList = NameMap<Quantity>;

// Whole, non-negative amounts by resource name: millicores of CPU, and units of all else. A zero
// is the same as no entry.
class Resources {
 public:
  // An amount saturates here (4 PiB), so that sums over a node and percentages fit int64.
  static constexpr int64_t kMaxAmount = int64_t{1} << 52;

  Resources() = default;
  Resources(std::initializer_list<std::pair<std::string_view, int64_t>> amounts);
  explicit Resources(const ResourceList& list);

  int64_t operator[](std::string_view name) const;
  void Set(std::string_view name, int64_t amount);

  bool empty() const { return amounts_.empty(); }
  auto begin() const { return amounts_.begin(); }
  auto end() const { return amounts_.end(); }

  Resources& operator+=(const Resources& other);
  bool Contains(const Resources& other) const;
  bool operator==(const Resources&) const = default;

  // What is left after taking `other` out; nothing of a resource that `other` has more of.
  Resources Without(const Resources& other) const;
  friend Resources Max(Resources a, const Resources& b);

  ResourceList ToList() const;
  std::string ToString() const;  // "cpu=2, memory=4Gi"

 private:
  NameMap<int64_t> amounts_;
};

}  // namespace berth::api
