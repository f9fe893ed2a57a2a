#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "api/resource_slice.h"
#include "base/result.h"
#include "scheduler/devices/cel/selector.h"

namespace berth::scheduler::devices {

// Small and dense, so that it can index a vector.
using DeviceNumber = uint32_t;

// What a number stands for at present.
struct DeviceEntry {
  const api::ResourceSlice* slice = nullptr;
  const api::Device* device = nullptr;
  uint64_t revision = 0;  // New whenever the device's slice is, and never used again.
  bool is_supported = true;
};

enum class Verdict : uint8_t { kNoMatch, kMatch, kError };

// A compiled selector with its verdict on each device that it has seen.
struct CachedSelector {
  std::string text;
  Result<cel::Selector> compiled;
  std::vector<uint64_t> verdicts;  // By number: the device's revision times four, plus a Verdict.
  uint64_t evaluations = 0;
  uint64_t last_use = 0;
};

// The selectors that were used most recently, including those that don't compile.
class SelectorCache {
 public:
  static constexpr size_t kCapacity = 256;

  std::shared_ptr<CachedSelector> Get(const std::string& text);

  size_t size() const { return selectors_.size(); }
  uint64_t evaluations() const;  // By the selectors that are here now.

 private:
  absl::flat_hash_map<std::string, std::shared_ptr<CachedSelector>> selectors_;
  uint64_t uses_ = 0;
};

// Tells which devices a class and further selectors accept. Inventory::MatcherFor makes one.
class Matcher {
 public:
  Matcher(const std::vector<DeviceEntry>& entries,
          std::vector<std::shared_ptr<CachedSelector>> selectors)
      : entries_(&entries), selectors_(std::move(selectors)) {}

  // The first selector that doesn't match decides. A device that is not offered matches nothing.
  // This evaluates CEL, and may allocate, only the first time that a selector sees a device.
  Verdict Judge(DeviceNumber number) const {
    const DeviceEntry& entry = (*entries_)[number];
    if (entry.device == nullptr) return Verdict::kNoMatch;
    for (const std::shared_ptr<CachedSelector>& selector : selectors_) {
      const std::vector<uint64_t>& known = selector->verdicts;
      const Verdict verdict = number < known.size() && known[number] / 4 == entry.revision
                                  ? static_cast<Verdict>(known[number] % 4)
                                  : Evaluate(*selector, number);
      if (verdict != Verdict::kMatch) return verdict;
    }
    return Verdict::kMatch;
  }

  // Whether the device has no field that Berth doesn't follow. Judge doesn't look at that.
  bool IsSupported(DeviceNumber number) const { return (*entries_)[number].is_supported; }

  // Whether a request with these selectors could be given the device.
  bool Accepts(DeviceNumber number) const {
    return Judge(number) == Verdict::kMatch && IsSupported(number);
  }

  // Names the expression, the device and the cause of a kError.
  std::string ErrorOn(DeviceNumber number) const;

 private:
  Verdict Evaluate(CachedSelector& selector, DeviceNumber number) const;

  const std::vector<DeviceEntry>* entries_;
  std::vector<std::shared_ptr<CachedSelector>> selectors_;
};

}  // namespace berth::scheduler::devices
