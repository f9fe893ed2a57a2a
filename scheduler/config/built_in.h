#pragma once

#include "scheduler/framework/registry.h"

namespace berth::scheduler {

Registry BuiltInPlugins();

// The plugins of this program: the built-in ones, and those that it has added. Add them before any
// thread starts or any profile is made.
const Registry& ProgramPlugins();
void AddProgramPlugins(const Registry& plugins);

}  // namespace berth::scheduler
