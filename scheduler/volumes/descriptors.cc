#include "api/codec/storage.h"
#include "scheduler/framework/component.h"
#include "scheduler/framework/registry.h"
#include "scheduler/framework/watch.h"
#include "scheduler/volumes/assumed_volumes.h"

namespace berth::scheduler {
namespace {

// However a pod's way to its node ends, and whichever of VolumeBinding's points are enabled.
class AssumedVolumeCleaner : public Component {
 public:
  explicit AssumedVolumeCleaner(ComponentHost& host)
      : assumed_(host.cluster().State<AssumedVolumes>()) {}

  void OnNoLongerAssumed(const Assignment& assignment) override {
    assumed_.by_pod.erase(assignment.pod->meta.uid);
  }

 private:
  AssumedVolumes& assumed_;
};

}  // namespace

PluginType VolumeRestrictionsType();
PluginType NodeVolumeLimitsType();
PluginType VolumeBindingType();
PluginType VolumeZoneType();

Registry VolumePlugins() {
  PluginType binding = VolumeBindingType();
  binding.component = MakeComponent<AssumedVolumeCleaner>;
  VolumeKinds::ForEach([&]<typename T>() { binding.watches.push_back(WatchesOf<T>().front()); });
  binding.patches = {api::PersistentVolumeClaim::kKind, api::PersistentVolume::kKind};
  return {VolumeRestrictionsType(), NodeVolumeLimitsType(), binding, VolumeZoneType()};
}

}  // namespace berth::scheduler
