#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "api/resource_claim.h"
#include "base/result.h"
#include "scheduler/devices/inventory.h"

namespace berth::scheduler::devices {

using IsBusy = absl::FunctionRef<bool(DeviceNumber)>;

// Whether one node can serve a pod's claims, and if not, why.
struct Fit {
  enum class Kind : uint8_t {
    kFits,
    kNoDevices,          // Too few match and are free, or no choice meets the constraints.
    kIncompletePool,     // A request for all devices met a pool that is incomplete.
    kUnsupportedDevice,  // A device that matches had to be passed over.
    kTooManyDevices,     // A claim would get more than it can hold.
    kSearchTooLong,
  };

  Kind kind = Kind::kFits;
  std::string_view unsupported_field;  // With kUnsupportedDevice. It views a literal.

  bool fits() const { return kind == Kind::kFits; }
  std::string Reason() const;  // Follows a number of nodes: "cannot allocate all claims".
  bool operator==(const Fit&) const = default;
};

struct Allocations {
  Fit fit;
  std::vector<api::DeviceAllocation> claims;  // If they fit, one for each claim, in order.
};

class Search;

// Chooses devices for all of one pod's unallocated claims together. It takes the first solution, in
// the order of claims, requests, alternatives and devices.
//
// Prepare it once for a pod, and ask it about each node. The inventory and the claims must outlive
// it, and the inventory must get no Apply or Remove meanwhile. It is for one thread.
class Allocator {
 public:
  // How often the search may look at a device or an alternative on one node.
  static constexpr int kMaxSteps = 100'000;

  // Fails if no node could do: for a missing class, a selector that doesn't compile, a field that
  // Berth doesn't follow, or more devices than a claim can hold.
  static Result<Allocator> Prepare(const Inventory& inventory,
                                   std::span<const api::ResourceClaim* const> claims);

  Allocator(Allocator&&) noexcept;
  Allocator& operator=(Allocator&&) noexcept;
  ~Allocator();

  // Both fail if a selector does on a device that they consider. That is an error for the pod, and
  // not only for the node. Fits allocates no memory once its buffers and the verdicts are warm.
  Result<Fit> Fits(const api::ObjectMeta& node, IsBusy is_busy) const;
  Result<Allocations> Allocate(const api::ObjectMeta& node, IsBusy is_busy) const;

 private:
  explicit Allocator(std::unique_ptr<Search> search);

  std::unique_ptr<Search> search_;
};

}  // namespace berth::scheduler::devices
