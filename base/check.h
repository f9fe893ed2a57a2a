#pragma once

#include <source_location>

namespace berth {

[[noreturn]] void Die(const char* invariant,
                      std::source_location where = std::source_location::current());

// Ends the process, in every build, if an invariant of ours is broken. Never for bad input.
inline void Check(bool holds, const char* invariant,
                  std::source_location where = std::source_location::current()) {
  if (!holds) Die(invariant, where);
}

}  // namespace berth
