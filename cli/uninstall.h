#pragma once

#include <ostream>
#include <string>

#include "base/result.h"

namespace berth::cli {

struct UninstallOptions {
  std::string kubeconfig;
  std::string context;
  bool dry_run = false;
  // Keep users' objects, and all of the install but the operator and its webhooks.
  bool stop_only = false;
  bool allow_loopback_peers = false;
  int timeout_seconds = 120;  // For each wait.
};

// `berth uninstall`: removes Berth and all objects of its kinds, in an order that leaves nothing
// waiting for an operator that has gone. After a failure it can be run again.
Result<> Uninstall(const UninstallOptions& options, std::ostream& out, std::ostream& err);

}  // namespace berth::cli
