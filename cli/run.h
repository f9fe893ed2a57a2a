#pragma once

#include <string>
#include <vector>

#include "cli/exit_code.h"
#include "cli/logging.h"
#include "journal/options.h"

namespace berth::cli {

struct RunOptions {
  std::string kubeconfig;
  std::string context;
  std::string config;
  std::string ns = "berth-system";
  bool leader_elect = true;
  std::string http_address = "127.0.0.1:8080";
  std::string webhook_address;
  std::string webhook_url;
  std::string kubelet_address;
  std::string kubelet_signer;
  bool approve_kubelet_certificate = false;
  journal::Options journal;
  bool shields = true;
  std::string shield_image;
  std::vector<std::string> startup_taints;
  bool offers = true;
  bool allow_loopback_peers = false;
  LogOptions log;
};

// `berth run`: the operator, until it is told to stop or loses its Lease.
ExitCode Run(const RunOptions& options);

}  // namespace berth::cli
