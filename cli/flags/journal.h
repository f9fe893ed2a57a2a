#pragma once

#include "cli/flags/commands.h"

namespace berth::cli {

inline void AddJournalCommands(Commands& /*commands*/) {}

}  // namespace berth::cli
