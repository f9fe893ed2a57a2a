#include "scheduler/config/built_in.h"

namespace berth::scheduler {

// Each is defined beside its plugin, which therefore needs no header.
PluginType SchedulingGatesType();
PluginType PrioritySortType();
PluginType NodeUnschedulableType();
PluginType NodeNameType();
PluginType TaintTolerationType();
PluginType NodeAffinityType();
PluginType NodePortsType();
PluginType NodeResourcesFitType();
PluginType NodeBandwidthFitType();
PluginType PodTopologySpreadType();
PluginType InterPodAffinityType();
PluginType DynamicResourcesType();
PluginType NodeDeclaredFeaturesType();
PluginType DefaultPreemptionType();
PluginType NodeResourcesBalancedAllocationType();
PluginType ImageLocalityType();
PluginType TitusType();
PluginType DefaultBinderType();
Registry CalendarPlugins();
Registry GangPlugins();
Registry OfferPlugins();
Registry ReservationPlugins();
Registry VolumePlugins();

// The filters are in kube-scheduler's order, since a node reports the first that rejects it. Only
// DynamicResources comes sooner, as it has more to say than that a resource is short.
Registry BuiltInPlugins() {
  Registry all = {SchedulingGatesType(), PrioritySortType()};
  all.Merge(ReservationPlugins());
  all.Merge({NodeUnschedulableType(), NodeNameType()});
  all.Merge(OfferPlugins());
  all.Merge({TaintTolerationType(), NodeAffinityType(), NodePortsType(), DynamicResourcesType(),
             NodeResourcesFitType(), NodeBandwidthFitType()});
  all.Merge(VolumePlugins());
  all.Merge({PodTopologySpreadType(), InterPodAffinityType(), NodeDeclaredFeaturesType()});
  all.Merge(CalendarPlugins());  // Room that is idle comes before any victim's.
  all.Merge({DefaultPreemptionType(), NodeResourcesBalancedAllocationType(), ImageLocalityType()});
  all.Merge(GangPlugins());
  all.Merge({TitusType(), DefaultBinderType()});
  return all;
}

namespace {

Registry& MutableProgramPlugins() {
  static Registry plugins = BuiltInPlugins();
  return plugins;
}

}  // namespace

const Registry& ProgramPlugins() { return MutableProgramPlugins(); }
void AddProgramPlugins(const Registry& plugins) { MutableProgramPlugins().Merge(plugins); }

}  // namespace berth::scheduler
