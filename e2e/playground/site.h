#pragma once

#include <memory>

#include "base/result.h"
#include "e2e/lab/berth.h"
#include "e2e/lab/control_plane.h"
#include "e2e/nodes/node_manifest.h"
#include "e2e/nodes/simulated_nodes.h"

namespace berth::lab {

// One cluster, with its simulated nodes and its Berth.
struct Site {
  struct Options {
    ControlPlaneOptions control_plane;
    int node_count = 0;  // Named node-1, node-2 and so on.
    NodeOptions node;
    bool berth = false;
  };

  static Result<std::unique_ptr<Site>> Start(const Options& options);

  std::unique_ptr<ControlPlane> cluster;
  std::unique_ptr<SimulatedNodes> nodes;
  std::unique_ptr<Berth> berth;
};

}  // namespace berth::lab
