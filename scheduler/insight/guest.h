#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scheduler/insight/remedies.h"

namespace berth::scheduler {

// The terms on which a pod that fits nowhere for good may use room that is booked or held.
struct Guest {
  // Nothing unless the choice is of backfill or of a loan.
  static std::optional<Guest> Of(const Cluster& cluster, const Choice& choice);

  std::string node;
  std::string lender;  // namespace/name. Empty if it backfills.
  std::optional<Time> until;
};

// For a pod that fits nowhere: the longest deadline with which it would backfill, and what it takes
// to borrow. Each has been tried on the plugins.
std::vector<Remedy> FindWaysToBeAGuest(Cluster& cluster, const Profile& profile,
                                       const api::Pod& pod, std::span<const Obstacles> nodes,
                                       Time now);

}  // namespace berth::scheduler
