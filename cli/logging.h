#pragma once

#include <string>

namespace berth::cli {

struct LogOptions {
  std::string level = "info";   // debug, info, warn or error
  std::string format = "text";  // text or json
};

// Sends the log to standard error, one line for each message whatever text users put in it.
void StartLogging(const LogOptions& options);

}  // namespace berth::cli
