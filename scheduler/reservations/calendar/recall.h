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

// Nothing if an assumed pod can be bound beside the borrowers on its node, while other pods that
// take `waiting` there can't. An owner doesn't make do with vacant room that is another hold's.
std::optional<Duration> LongestWaitForBorrowers(const Cluster& cluster, const Resident& pod,
                                                const Amounts& waiting, Time assumed);

}  // namespace berth::scheduler
