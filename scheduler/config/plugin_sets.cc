#include "scheduler/config/plugin_sets.h"

#include <algorithm>
#include <limits>
#include <map>

#include "base/text.h"
#include "scheduler/config/built_in.h"

namespace berth::scheduler {
namespace {

using PluginList = std::vector<EnabledPlugin>;

auto FindIn(auto& list, const PluginType* type) {
  return std::ranges::find(list, type, &EnabledPlugin::type);
}
bool Lists(const PluginList& list, const PluginType* type) {
  return FindIn(list, type) != list.end();
}

bool IsOnRequestAt(Point point, const PluginType& type) {
  return std::ranges::count(type.points_on_request, point) != 0;
}

// What the user wrote for one extension point, or for multiPoint.
struct PluginSet {
  PluginList enabled;
  PluginList disabled;
  bool all_disabled = false;
};

PluginSet DecodePluginSet(codec::Value json, std::optional<Point> point, UnknownPlugins policy) {
  json.AllowOnly({"enabled", "disabled"});
  PluginSet set;
  for (const codec::Value item : json["enabled"].Items()) {
    item.AllowOnly({"name", "weight"});
    const codec::Value name = item["name"].Required();
    const int64_t weight = item["weight"].IntegerIn(0, std::numeric_limits<int32_t>::max());
    const PluginType* type = ProgramPlugins().Find(name.View());
    if (type == nullptr) {
      ReportUnknownPlugin(name, UnknownPlugins::kRefuse);
    } else if (Lists(set.enabled, type)) {
      name.Invalid("is enabled twice");
    } else if (point && !type->Extends(*point) && !IsOnRequestAt(*point, *type)) {
      name.Invalid(fmt::format("is not a {} plugin", kPointNames[static_cast<size_t>(*point)]));
    } else {
      set.enabled.push_back({type, weight});
    }
  }
  for (const codec::Value item : json["disabled"].Items()) {
    item.AllowOnly({"name", "weight"});
    const codec::Value name = item["name"].Required();
    if (name.View() == "*") {
      set.all_disabled = true;
    } else if (const PluginType* type = ProgramPlugins().Find(name.View())) {
      set.disabled.push_back({type, 0});
    } else {
      ReportUnknownPlugin(name, policy);
    }
  }
  return set;
}

// A default that is listed again keeps its place and takes the new weight.
PluginList MergeMultiPoint(const PluginSet& custom) {
  PluginList merged;
  for (const PluginType& type : ProgramPlugins().types()) {
    if (type.on_by_default && !custom.all_disabled && !Lists(custom.disabled, &type))
      merged.push_back({&type, type.weight});
  }
  for (const EnabledPlugin& plugin : custom.enabled) {
    if (const auto known = FindIn(merged, plugin.type); known != merged.end()) {
      *known = plugin;
    } else {
      merged.push_back(plugin);
    }
  }
  return merged;
}

// First the point's own entries that override multiPoint, then the rest of multiPoint, then the
// point's other entries.
PluginList MergePoint(Point point, const PluginSet& own, PluginList multi_point) {
  if (own.all_disabled) return own.enabled;
  std::erase_if(multi_point, [&](const EnabledPlugin& plugin) {
    return !plugin.type->Extends(point) || Lists(own.disabled, plugin.type);
  });
  PluginList merged = own.enabled;
  const auto others = std::ranges::stable_partition(
      merged, [&](const EnabledPlugin& plugin) { return Lists(multi_point, plugin.type); });
  std::erase_if(multi_point, [&](const auto& plugin) { return Lists(own.enabled, plugin.type); });
  merged.insert(others.begin(), multi_point.begin(), multi_point.end());
  return merged;
}

void CompleteIndivisible(const PluginType& type, PluginsByPoint& merged, codec::Value plugins) {
  if (std::ranges::none_of(merged, [&](const PluginList& list) { return Lists(list, &type); }))
    return;
  for (const Point point : type.points) {
    PluginList& list = merged[static_cast<size_t>(point)];
    if (Lists(list, &type)) continue;
    list.insert(list.begin(), {&type, type.weight});
    plugins.Warn(
        fmt::format("{} runs at all of its extension points or at none; disable it under "
                    "multiPoint to turn it off",
                    type.name));
  }
}

// What to write instead of a plugin of an older version. Null if no version had it.
const std::string_view* AdviceOnRetiredPlugin(std::string_view name) {
  constexpr std::string_view kStrategy = "set scoringStrategy in the args of NodeResourcesFit";
  constexpr std::string_view kLimits = "NodeVolumeLimits covers it";
  static const std::map<std::string_view, std::string_view> kAdvice = {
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
  };
  return api::Find(kAdvice, name);
}

}  // namespace

void ReportUnknownPlugin(codec::Value name, UnknownPlugins policy) {
  if (!name.IsString()) return;
  std::vector<std::string_view> names;
  for (const PluginType& type : ProgramPlugins().types()) names.push_back(type.name);
  const std::string_view* advice = AdviceOnRetiredPlugin(name.View());
  std::string detail = fmt::format("Unknown plugin: {}: {}", Quote(name.View()),
                                   advice != nullptr ? fmt::format("no longer exists: {}", *advice)
                                                     : Suggest(name.View(), names));
  if (policy == UnknownPlugins::kRefuse) {
    name.Reject(std::move(detail));
  } else {
    name.Warn(std::move(detail));
  }
}

PluginsByPoint MergePlugins(codec::Value plugins, UnknownPlugins policy) {
  std::vector<std::string_view> keys(kPointNames.begin(), kPointNames.end());
  keys.emplace_back("multiPoint");
  plugins.AllowOnly(keys);

  const PluginSet custom = DecodePluginSet(plugins["multiPoint"], {}, policy);
  const PluginList multi_point = MergeMultiPoint(custom);
  PluginsByPoint merged;
  for (size_t i = 0; i < merged.size(); ++i) {
    const auto point = static_cast<Point>(i);
    merged[i] =
        MergePoint(point, DecodePluginSet(plugins[kPointNames[i]], point, policy), multi_point);
  }
  for (const PluginType& type : ProgramPlugins().types()) {
    if (type.indivisible) CompleteIndivisible(type, merged, plugins);
  }

  // Upstream, multiPoint is enough for a plugin to take the place of PrioritySort.
  PluginList& sorters = merged[static_cast<size_t>(Point::kQueueSort)];
  for (const EnabledPlugin& it : custom.enabled) {
    if (sorters.empty() && IsOnRequestAt(Point::kQueueSort, *it.type)) sorters.push_back(it);
  }
  if (sorters.size() != 1) {
    plugins["queueSort"].Reject("Required value: exactly one plugin, such as PrioritySort");
  }
  if (merged[static_cast<size_t>(Point::kBind)].empty()) {
    plugins["bind"].Reject("Required value: at least one plugin, such as DefaultBinder");
  }
  return merged;
}

}  // namespace berth::scheduler
