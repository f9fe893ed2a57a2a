#pragma once

#include <array>
#include <string>
#include <vector>

#include "api/codec/value.h"
#include "scheduler/framework/plugin_type.h"

namespace berth::scheduler {

// Names that match no plugin are a mistake in a SchedulerProfile. kube-scheduler's file lets some
// pass, so there they only get a warning.
enum class UnknownPlugins { kRefuse, kWarn };

// Reports a name that matches no plugin.
void ReportUnknownPlugin(codec::Value name, UnknownPlugins policy);

struct EnabledPlugin {
  const PluginType* type;
  int64_t weight;
};

using PluginsByPoint = std::array<std::vector<EnabledPlugin>, kPointNames.size()>;

// Merges a profile's `plugins` over the built-in profile, by kube-scheduler's rules.
PluginsByPoint MergePlugins(codec::Value plugins, UnknownPlugins policy);

}  // namespace berth::scheduler
