#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "cli/exit_code.h"

namespace berth::cli {

struct PeerOptions {
  struct Side {
    std::string context;
    std::string id;      // From the context's name, unless set.
    std::string server;  // Where the other side reaches it, if not where it did, or where we do.
  };

  std::string kubeconfig;
  Side consumer;
  Side provider;
  int timeout_seconds = 180;

  bool now = false;  // For `berth unpeer` alone.

  // The rest is for `berth peer` alone. Lists have entries such as "cpu=4". A term that is not
  // given stays as it is, so a list is emptied with the one entry "none".
  std::optional<int> percentage;
  std::vector<std::string> resources;
  std::string reservation;
  std::vector<std::string> node_selector;
  std::vector<std::string> prices;
  std::string pod_security;
  std::vector<std::string> tolerated_taints;
  std::string priority_class;  // Or "none".
  std::optional<bool> exec;
  std::optional<bool> holds;
  std::optional<int> max_objects;  // With 0, it follows the number of pods.
  std::optional<Duration> token_life;
  bool rotate = false;
  bool wait = true;
};

// `berth peer`: makes the provider offer room to the consumer. It can be run again, to change the
// terms or after a failure.
Result<> Peer(const PeerOptions& options, std::ostream& out, std::ostream& err);

// `berth unpeer`: undoes that, on each side that can be reached, once the pods have finished.
ExitCode Unpeer(const PeerOptions& options, std::ostream& out, std::ostream& err);

}  // namespace berth::cli
