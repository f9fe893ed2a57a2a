#pragma once

#include <string>

#include "scheduler/framework/registry.h"

namespace berth::scheduler {

// A page of Markdown with each plugin's extension points and args.
std::string PluginReference(const Registry& plugins);

// The ClusterRole, and its binding, for the kinds that the plugins read and patch.
std::string PluginRole(const Registry& plugins);

}  // namespace berth::scheduler
