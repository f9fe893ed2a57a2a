#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scheduler/framework/cluster.h"

namespace berth::scheduler {

// The borrowers on a node that are in the way: of an owner, or of a window that is about to open.
struct Recall {
  // Those in `leaving`, by UID, have been told to go already.
  static Recall On(const Cluster& cluster, NodeIndex node, std::set<std::string> leaving, Time now);

  std::vector<PodPtr> borrowers;  // As few as will do, and among equals the youngest.
  std::optional<Time> again;      // When the next window could need some to go.
};

}  // namespace berth::scheduler
