#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace berth::cli {

struct ReserveOptions {
  // Checks that the flags agree, and fills in what follows from them.
  Result<ReserveOptions> Resolved() const;

  std::string kubeconfig;
  std::string context;
  std::string ns;
  std::vector<std::string> purposes;  // Each --for: a workload, or a length of time.
  std::string workload;               // KIND/NAME
  std::string resources;              // Of a slot, in place of a workload.
  std::string name;                   // Otherwise the workload's.
  std::optional<int64_t> count;
  std::string ttl;
  std::string start_at;  // Once resolved, RFC 3339 or empty.
  bool takes_earliest = false;
  std::string lead_time;
  bool firm = false;
  std::string at_end;
  bool offload = false;
  bool lend = false;
  std::optional<int64_t> lend_grace_seconds;
  bool pool = true;
  bool wait = false;
  int timeout_seconds = 300;
  bool dry_run = false;
  std::string output;
};

}  // namespace berth::cli
