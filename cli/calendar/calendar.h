#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "cli/exit_code.h"
#include "cli/output/console.h"

namespace berth::cli {

struct CalendarOptions {
  std::string kubeconfig;
  std::string context;
  std::vector<std::string> paths;  // Dumps, to read instead of a cluster.
  std::optional<Time> at;
  std::string ns;               // Otherwise all, or the context's if the user may not list all.
  bool all_namespaces = false;  // Or fail.
  std::string from;
  std::string span;
  std::string zone;  // Otherwise the local one.
  std::string resource;
  std::string node;
  size_t rows = 30;
  std::string output;
};

// `berth calendar`.
Result<ExitCode> ShowCalendar(const CalendarOptions& options, const Console& console);

}  // namespace berth::cli
