#pragma once

#include <string_view>

#include "base/result.h"
#include "base/text.h"

namespace berth::fuzz {

// A message may quote the input, but never so that it can drive a terminal or forge a log line.
inline Result<> CheckPrintable(std::string_view message) {
  if (!message.empty() && Printable(message) == message) return {};
  return Fail("the message {} is empty or has control characters", Quote(message));
}

}  // namespace berth::fuzz
