#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "scheduler/devices/allocator.h"
#include "scheduler/devices/demand.h"

namespace berth::scheduler::devices {

// Looks for the first solution to a Demand on one node after another, in the same buffers.
//
// It backtracks, but counts first, and from its first dead end on it counts again at each step. A
// count only rules out what can't succeed, so it changes how soon the answer comes, and not which.
class Search {
 public:
  struct Pick {
    size_t option;
    DeviceNumber device;
  };

  Search(const Inventory& inventory, Demand demand);

  Result<Fit> Run(const api::ObjectMeta& node, IsBusy is_busy);

  const Inventory& inventory() const { return inventory_; }
  const Demand& demand() const { return demand_; }
  const std::vector<Pick>& picks() const { return picks_; }  // After a Run that fits.

 private:
  using Place = uint32_t;  // In `reachable_`.
  static constexpr size_t kNoClaim = -1;

  // What this node has for an option.
  struct Supply {
    std::vector<Place> candidates;                    // They match, and are not busy.
    std::vector<const api::DeviceAttribute*> values;  // For each candidate, for each constraint.
    std::optional<Place> first_error;
    size_t needed = 0;
    bool is_enough = false;
  };

  struct Use {
    // The latest to pick it. As in kube-scheduler, only a later claim with admin access may again.
    size_t claim = kNoClaim;
    uint64_t counted_in = 0;
  };

  // The value that a constraint's devices have, while it has any.
  struct Agreement {
    const api::DeviceAttribute* value = nullptr;
    int devices = 0;
  };

  void Reach(const api::ObjectMeta& node);
  Result<Fit> RunPlain(IsBusy is_busy);
  Result<Fit> RunInFull(IsBusy is_busy);
  void Survey(size_t option, IsBusy is_busy);
  void AddCandidate(size_t option, Place place);
  void BlameAnError();

  // Each returns whether the rest of the demand was met too. If not, it has undone its picks.
  // `held` counts the devices of the earlier requests of the same claim.
  bool MeetRequest(size_t request, size_t held);
  bool PickDevices(size_t request, size_t option, size_t from, size_t missing, size_t held);

  bool IsUsable(size_t option, size_t candidate);
  void Take(size_t option, size_t candidate);
  void PutBack(size_t option, size_t candidate, Use before);

  // False if too few devices are left for `missing` more of the option and for the later requests.
  bool MayFinish(size_t request, size_t option, size_t from, size_t missing);
  size_t CountUsable(size_t option, size_t from, size_t most);
  size_t CountUncounted(size_t option, size_t from);

  void Note(Fit misfit);
  void FailOn(size_t option, Place place);
  bool has_ended() const { return error_ || steps_ > Allocator::kMaxSteps; }

  const Inventory& inventory_;
  const Demand demand_;
  const bool is_plain_;  // One request for a count, with no alternative and no constraint.

  std::span<const DeviceNumber> reachable_;
  std::vector<DeviceNumber> joined_;  // What `reachable_` views, if it has shared devices.
  bool has_incomplete_pool_ = false;
  std::vector<Supply> supplies_;       // By option.
  std::vector<size_t> fewest_;         // By request: the least that any of its options needs.
  std::vector<Use> uses_;              // By place.
  std::vector<Agreement> agreements_;  // By constraint.
  std::vector<Pick> picks_;
  int steps_ = 0;
  uint64_t counts_ = 0;
  bool has_met_dead_end_ = false;
  Fit misfit_;
  std::optional<Error> error_;
};

}  // namespace berth::scheduler::devices
