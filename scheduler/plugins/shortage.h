#pragma once

#include <string>

#include <fmt/core.h>

#include "scheduler/framework/cycle.h"

namespace berth::scheduler {

inline std::string ShortageOf(const Cycle& cycle, ResourceId id) {
  return id == resource::kPods ? "Too many pods"
                               : "Insufficient " + cycle.ledger().resources().Name(id);
}

// Rejects the nodes with too little of a resource left for the pod, given each one's
// `capacity(NodeIndex)`. If only holds stand in the way, it says that too. Returns whether it
// rejected any.
template <typename Capacity>
bool RejectShortage(const Cycle& cycle, FeasibleNodes& feasible_nodes, ResourceId id,
                    Capacity capacity) {
  const Ledger::Column used = cycle.ledger().Used(id);
  const Ledger::Column idle = cycle.ledger().Idle(id);
  const int64_t asked = cycle.amounts()[id];
  const std::string& name = cycle.ledger().resources().Name(id);
  const auto lack = [=](NodeIndex node) { return used[node] + asked - capacity(node); };

  if (feasible_nodes.Reject(ShortageOf(cycle, id), Cure::kEviction,
                            [=](NodeIndex node) { return lack(node) > 0; }) == 0) {
    return false;
  }
  if (id != resource::kPods) {
    feasible_nodes.Reject({}, Cure::kNone, [=](NodeIndex node) { return asked > capacity(node); });
  }
  if (cycle.ledger().HasRooms()) {
    feasible_nodes.Reject(fmt::format("node(s) had {} reserved for other pods",
                                      id == resource::kPods ? "their last places" : name),
                          Cure::kEviction, [=](NodeIndex node) {
                            return lack(node) > 0 && lack(node) <= idle[node];
                          });
  }
  return true;
}

}  // namespace berth::scheduler
