#include <algorithm>
#include <array>

#include "scheduler/framework/cycle.h"
#include "scheduler/volumes/claims.h"

namespace berth::scheduler {
namespace {

// Each old label stands before the one that replaced it.
constexpr std::array<std::string_view, 4> kZoneKeys = {
    "failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"};

// The volumes of the claims that have one.
Result<std::vector<VolumePtr>> BoundVolumesOf(const Cycle& cycle) {
  const auto claims = ClaimsOf(cycle.pod(), cycle.catalog());
  if (!claims) return Fail(claims.error());
  std::vector<VolumePtr> volumes;
  for (const ClaimPtr& claim : *claims) {
    if (claim->volume_name.empty()) continue;
    volumes.push_back(cycle.catalog().Find<api::PersistentVolume>(claim->volume_name));
    if (!volumes.back()) return Fail("persistentvolume \"{}\" not found", claim->volume_name);
  }
  return volumes;
}

bool HasZone(const api::ObjectMeta& object) {
  return std::ranges::any_of(kZoneKeys,
                             [&](std::string_view key) { return object.labels.contains(key); });
}

// A volume lists its zones as "a__b". A node without any zone is taken to be in the only one.
bool IsOutOfZone(const api::ObjectMeta& node, const api::ObjectMeta& volume) {
  for (size_t i = 0; i < kZoneKeys.size() && HasZone(node); ++i) {
    const std::string_view zones = api::Get(volume.labels, kZoneKeys[i]);
    if (zones.empty()) continue;
    const std::string* zone = api::Find(node.labels, kZoneKeys[i]);
    if (zone == nullptr) zone = api::Find(node.labels, kZoneKeys[i | 1]);
    if (zone == nullptr ||
        fmt::format("__{}__", zones).find("__" + *zone + "__") == std::string::npos)
      return true;
  }
  return false;
}

class VolumeZone : public Plugin {
 public:
  Status PreFilter(Cycle& cycle) const override {
    const auto volumes = BoundVolumesOf(cycle);
    if (!volumes) return Status::Reject(volumes.error().message);
    return Status::SkipUnless(std::ranges::any_of(*volumes, HasZone, &api::PersistentVolume::meta));
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    const auto volumes = BoundVolumesOf(cycle);
    if (!volumes) {
      feasible_nodes.RejectAll(volumes.error().message, Cure::kNone);
      return;
    }
    feasible_nodes.RejectOneByOne(
        "node(s) had no available volume zone", Cure::kNone, [&](NodeIndex node) {
          return std::ranges::any_of(*volumes, [&](const VolumePtr& volume) {
            return IsOutOfZone(cycle.nodes().At(node)->meta, volume->meta);
          });
        });
  }

  bool QueueingHint(const Cycle& /*cycle*/, const Change& change) const override {
    return ConcernsVolumes(change);
  }
};

}  // namespace

PluginType VolumeZoneType() {
  return {.name = "VolumeZone",
          .doc = "Keeps a pod in the zone and region that its volumes are labelled with.",
          .points = {Point::kPreFilter, Point::kFilter},
          .make = Make<VolumeZone>};
}

}  // namespace berth::scheduler
