#pragma once

#include <span>
#include <string_view>

#include "scheduler/framework/plugin_type.h"

namespace berth::scheduler {

// Every plugin, in the order of the built-in profile.
std::span<const PluginType> Registry();

// Null if there is none.
const PluginType* FindPluginType(std::string_view name);

}  // namespace berth::scheduler
