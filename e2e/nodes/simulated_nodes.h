#pragma once

#include <filesystem>
#include <memory>

#include "base/result.h"

namespace berth::lab {

// Plays the kubelet, on a thread of its own, for every Node made from a NodeManifest: keeps its
// Lease, keeps it Ready, and takes its pods through their lives. No container runs.
class SimulatedNodes {
 public:
  // Only a controller manager reads Leases, and those of thousands of nodes would fill the machine.
  enum class Duties { kAll, kPodsOnly };

  static Result<std::unique_ptr<SimulatedNodes>> Start(const std::filesystem::path& kubeconfig,
                                                       Duties duties = Duties::kAll);
  virtual ~SimulatedNodes() = default;
};

}  // namespace berth::lab
