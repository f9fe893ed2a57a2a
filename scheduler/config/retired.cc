#include "scheduler/config/retired.h"

#include <initializer_list>
#include <utility>

namespace berth::scheduler {
namespace {

std::optional<std::string_view> AdviceOn(
    std::string_view name,
    std::initializer_list<std::pair<std::string_view, std::string_view>> table) {
  for (const auto& [retired, advice] : table) {
    if (retired == name) return advice;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> AdviceOnRetiredField(std::string_view top_level_field) {
  constexpr std::string_view kInProfile = "move it into an entry of profiles";
  constexpr std::string_view kByFlag = "remove it, and pass --http-address";
  return AdviceOn(
      top_level_field,
      {
          {"algorithmSource", "write the policy as plugins in an entry of profiles"},
          {"bindTimeoutSeconds", "move it into the args of VolumeBinding"},
          {"disablePreemption", "disable the plugin DefaultPreemption instead"},
          {"hardPodAffinitySymmetricWeight", "set hardPodAffinityWeight for InterPodAffinity"},
          {"healthzBindAddress", kByFlag},
          {"metricsBindAddress", kByFlag},
          {"pluginConfig", kInProfile},
          {"plugins", kInProfile},
          {"schedulerName", kInProfile},
      });
}

std::optional<std::string_view> AdviceOnRetiredPlugin(std::string_view name) {
  constexpr std::string_view kStrategy = "set scoringStrategy in the args of NodeResourcesFit";
  constexpr std::string_view kLimits = "NodeVolumeLimits covers it";
  return AdviceOn(name, {
                            {"AzureDiskLimits", kLimits},
                            {"CinderLimits", kLimits},
                            {"EBSLimits", kLimits},
                            {"GCEPDLimits", kLimits},
                            {"NodeLabel", "set addedAffinity in the args of NodeAffinity"},
                            {"NodePreferAvoidPods", "taint the nodes instead"},
                            {"NodeResourcesLeastAllocated", kStrategy},
                            {"NodeResourcesMostAllocated", kStrategy},
                            {"RequestedToCapacityRatio", kStrategy},
                            {"SelectorSpread", "PodTopologySpread covers it"},
                            {"ServiceAffinity", "give the pods an affinity instead"},
                        });
}

}  // namespace berth::scheduler
