#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "cli/exit_code.h"
#include "cli/output/console.h"

namespace berth::cli {

struct ReserveOptions {
  std::string kubeconfig;
  std::string context;
  std::string ns;
  std::string workload;  // KIND/NAME
  std::string name;      // Otherwise the workload's.
  std::optional<int64_t> count;
  std::string ttl;
  std::string start_at;
  std::string lead_time;
  bool pool = true;
  bool wait = false;
  int timeout_seconds = 300;
  bool dry_run = false;
  std::string output;
};

// `berth reserve`.
Result<ExitCode> Reserve(const ReserveOptions& options, const Console& console);

}  // namespace berth::cli
