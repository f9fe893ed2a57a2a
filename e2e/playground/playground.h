#pragma once

#include <memory>

#include "api/string_map.h"
#include "base/result.h"
#include "e2e/lab/berth.h"
#include "e2e/lab/control_plane.h"
#include "e2e/nodes/node_manifest.h"
#include "e2e/nodes/simulated_nodes.h"

namespace berth::lab {

struct PlaygroundOptions {
  int node_count = 3;  // Named node-1, node-2 and so on.
  NodeOptions node;
  bool peer = true;
  bool berth = true;
};

// Clusters for a person or a script to use: a whole control plane with simulated nodes and Berth,
// and a second API server for offers to point at.
class Playground {
 public:
  static Result<std::unique_ptr<Playground>> Start(const PlaygroundOptions& options);

  // KUBECONFIG, PEER_KUBECONFIG, BERTH_LOG, and a PATH that starts with kubectl and berth.
  api::StringMap Environment() const;

 private:
  Result<> StartHome(const PlaygroundOptions& options);

  std::unique_ptr<ControlPlane> home_;
  std::unique_ptr<ControlPlane> peer_;
  std::unique_ptr<SimulatedNodes> nodes_;
  std::unique_ptr<Berth> berth_;
};

}  // namespace berth::lab
