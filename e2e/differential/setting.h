#pragma once

#include <cstdlib>

#include "base/text.h"

namespace berth::differential {

// A number from the environment.
inline int Setting(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<int>(ParseInteger(text).value()) : fallback;
}

}  // namespace berth::differential
