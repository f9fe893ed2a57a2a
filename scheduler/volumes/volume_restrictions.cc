#include <algorithm>

#include "scheduler/framework/cycle.h"
#include "scheduler/volumes/claims.h"

namespace berth::scheduler {
namespace {

bool DisksClash(const api::Pod& a, const api::Pod& b) {
  const auto& disks = a.spec->volumes.disks;
  return std::ranges::find_first_of(disks, b.spec->volumes.disks, [](const auto& x, const auto& y) {
           return x.id == y.id && !(x.shareable && y.shareable);
         }) != disks.end();
}

class VolumeRestrictions : public Plugin {
 public:
  Status PreFilter(Cycle& cycle) const override {
    const auto claims = ClaimsOf(cycle.pod(), cycle.catalog());
    if (!claims) return Status::Reject(claims.error().message);
    return Status::SkipUnless(!claims->empty() || !cycle.pod().spec->volumes.disks.empty());
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    if (!cycle.pod().spec->volumes.disks.empty()) {
      feasible_nodes.RejectOneByOne(
          "node(s) had no available disk", Cure::kEviction, [&](NodeIndex node) {
            return std::ranges::any_of(cycle.ledger().PodsOn(node), [&](const Resident* other) {
              return DisksClash(cycle.pod(), *other->pod);
            });
          });
      feasible_nodes.DropRejected();
    }
    const auto claims = ClaimsOf(cycle.pod(), cycle.catalog());
    const auto is_taken = [&](const ClaimPtr& claim) {
      return claim->terms.access_modes.contains("ReadWriteOncePod") &&
             cycle.ledger().pods().IsClaimInUse(claim->meta.Key());
    };
    if (claims && std::ranges::any_of(*claims, is_taken)) {
      feasible_nodes.RejectAll(
          "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access "
          "mode already in-use by another pod",
          Cure::kEviction);
    }
  }

  bool QueueingHint(const Cycle& /*cycle*/, const Change& change) const override {
    return ConcernsVolumes(change) || FreesVolumes(change);
  }
};

}  // namespace

PluginType VolumeRestrictionsType() {
  return {.name = "VolumeRestrictions",
          .doc = "Keeps pods from sharing a disk or a ReadWriteOncePod claim that can't be shared.",
          .points = {Point::kPreFilter, Point::kFilter},
          .make = Make<VolumeRestrictions>};
}

}  // namespace berth::scheduler
