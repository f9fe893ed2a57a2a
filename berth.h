#pragma once

// All that a program needs to be a Berth with plugins of its own: see docs/writing-plugins.md.
//
//   int main(int argc, char** argv) { return berth::Main(argc, argv, {MyPluginType()}); }
//
// Start with plugin.h, for the extension points, and plugin_type.h, for the descriptor.

#include "api/codec/fields.h"
#include "base/text.h"
#include "scheduler/framework/component.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/framework/registry.h"
#include "scheduler/framework/watch.h"

namespace berth {

// Runs the `berth` command, and returns its exit code. Every subcommand knows `plugins` as it does
// the built-in ones, which they follow in the built-in profile. Call it once.
int Main(int argc, char** argv, const scheduler::Registry& plugins = {});

}  // namespace berth
