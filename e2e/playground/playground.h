#pragma once

#include <memory>

#include "api/string_map.h"
#include "base/result.h"
#include "e2e/playground/site.h"

namespace berth::lab {

struct PlaygroundOptions {
  int node_count = 3;  // Named node-1, node-2 and so on.
  NodeOptions node;
  bool peer = true;
  bool berth = true;
};

// Clusters for a person or a script to use: two whole control planes, each with simulated nodes
// and Berth. Without Berth, the second is an API server alone.
class Playground {
 public:
  static Result<std::unique_ptr<Playground>> Start(const PlaygroundOptions& options);

  // KUBECONFIG, PEER_KUBECONFIG, BERTH_LOG, and a PATH that starts with kubectl and berth.
  api::StringMap Environment() const;

 private:
  std::unique_ptr<Site> home_;
  std::unique_ptr<Site> peer_;
};

}  // namespace berth::lab
