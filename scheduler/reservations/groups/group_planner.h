#pragma once

#include <functional>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "scheduler/reservations/groups/hold_group.h"
#include "scheduler/reservations/planner.h"

namespace berth::scheduler {

// Where all the slots of a group could go.
struct GroupPlan {
  std::vector<std::pair<Hold*, Plan>> parts;
  std::vector<HoldGroup> displaced;  // They gather on its nodes, and must let go.
  std::optional<Hold::Problem> problem;
  bool lacks_nodes = false;  // More of them would help with that.
};

// For a group that has no slots. It takes the nodes of the gathering groups that it `may_displace`
// only if it must, and leaves the cluster as it found it.
GroupPlan PlanGroup(Cluster& cluster, const HoldGroup& group,
                    const std::function<bool(const HoldGroup&)>& may_displace,
                    std::minstd_rand& random, Time now);

}  // namespace berth::scheduler
