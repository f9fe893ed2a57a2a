#include <algorithm>
#include <map>
#include <set>

#include "scheduler/framework/cycle.h"
#include "scheduler/volumes/claims.h"

namespace berth::scheduler {
namespace {

using DriverVolumes = std::set<api::DriverVolume>;

// A claim that has no volume yet will get one from its class's driver.
void AddVolumesOf(const api::Pod& pod, const Catalog& catalog, DriverVolumes& volumes) {
  volumes.insert(pod.spec->volumes.attached.begin(), pod.spec->volumes.attached.end());
  for (const api::PodVolumes::Claim& wanted : pod.spec->volumes.claims) {
    const ClaimPtr claim = catalog.Find<api::PersistentVolumeClaim>(pod.meta.ns, wanted.name);
    if (!claim) continue;
    if (const VolumePtr volume = catalog.Find<api::PersistentVolume>(claim->volume_name)) {
      if (volume->source) volumes.insert(*volume->source);
    } else if (const auto its_class = catalog.Find<api::StorageClass>(claim->terms.storage_class)) {
      volumes.insert({its_class->driver, "claim " + claim->meta.Key()});
    }
  }
}

// Volumes stay attached for a while after their pods have gone.
std::map<std::string_view, DriverVolumes> AttachmentsByNode(const Catalog& catalog) {
  std::map<std::string_view, DriverVolumes> by_node;
  for (const auto& attachment : catalog.All<api::VolumeAttachment>()) {
    const VolumePtr volume = catalog.Find<api::PersistentVolume>(attachment->volume_name);
    if (volume && volume->source) by_node[attachment->node].insert(*volume->source);
  }
  return by_node;
}

// Only for the drivers that ask for it.
void RejectNodesWithoutDriver(const Cycle& cycle, const DriverVolumes& wanted,
                              FeasibleNodes& feasible_nodes) {
  for (const api::DriverVolume& volume : wanted) {
    const auto driver = cycle.catalog().Find<api::CsiDriver>(volume.driver);
    if (!driver || !driver->must_be_on_node) continue;
    feasible_nodes.RejectOneByOne(
        volume.driver + " CSI driver is not installed on the node", Cure::kNone,
        [&](NodeIndex node) {
          const auto csi_node = cycle.catalog().Find<api::CsiNode>(cycle.nodes().Name(node));
          return !csi_node || !csi_node->drivers.contains(volume.driver);
        });
    feasible_nodes.DropRejected();
  }
}

class NodeVolumeLimits : public Plugin {
 public:
  Status PreFilter(Cycle& cycle) const override {
    const api::PodVolumes& volumes = cycle.pod().spec->volumes;
    return Status::SkipUnless(!volumes.claims.empty() || !volumes.attached.empty());
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    DriverVolumes wanted;
    AddVolumesOf(cycle.pod(), cycle.catalog(), wanted);
    if (wanted.empty()) return;
    RejectNodesWithoutDriver(cycle, wanted, feasible_nodes);
    const auto& attachments = cycle.Once([&] { return AttachmentsByNode(cycle.catalog()); });

    feasible_nodes.RejectOneByOne(
        "node(s) exceed max volume count", Cure::kEviction, [&](NodeIndex node) {
          const std::string& name = cycle.nodes().Name(node);
          const auto csi_node = cycle.catalog().Find<api::CsiNode>(name);
          if (!csi_node || csi_node->limits.empty()) return false;
          const DriverVolumes* lingering = api::Find(attachments, name);
          DriverVolumes attached = lingering != nullptr ? *lingering : DriverVolumes();
          for (const Resident* other : cycle.ledger().PodsOn(node)) {
            AddVolumesOf(*other->pod, cycle.catalog(), attached);
          }
          return std::ranges::any_of(wanted, [&](const api::DriverVolume& volume) {
            const int64_t* limit = api::Find(csi_node->limits, volume.driver);
            return attached.insert(volume).second && limit != nullptr &&
                   std::ranges::count(attached, volume.driver, &api::DriverVolume::driver) > *limit;
          });
        });
  }

  bool QueueingHint(const Cycle& /*cycle*/, const Change& change) const override {
    return ConcernsVolumes(change) || FreesVolumes(change);
  }
};

}  // namespace

PluginType NodeVolumeLimitsType() {
  return {.name = "NodeVolumeLimits",
          .doc =
              "Rejects nodes that would have more volumes attached than a CSI driver allows, or "
              "that lack a driver which has preventPodSchedulingIfMissing.",
          .points = {Point::kPreFilter, Point::kFilter},
          .make = Make<NodeVolumeLimits>};
}

}  // namespace berth::scheduler
