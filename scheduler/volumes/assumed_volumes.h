#pragma once

#include <map>
#include <string>
#include <vector>

#include "scheduler/volumes/claims.h"

namespace berth::scheduler {

struct ClaimAndVolume {
  ClaimPtr claim;
  VolumePtr volume;  // Null if one is to be made.
};

// In the Cluster's state: what was chosen for the pods that are on their way to a node.
struct AssumedVolumes {
  struct OfPod {
    std::string node;
    std::vector<ClaimAndVolume> pairs;
  };

  std::map<std::string, OfPod> by_pod;  // By UID.
};

}  // namespace berth::scheduler
