#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace berth::differential {

// An object to create. All is JSON.
struct Object {
  std::string collection;  // Such as /api/v1/nodes.
  std::string body;
  std::string status;  // To patch in afterwards, if any.
  bool terminating = false;
};

// A cluster, and the pods to try on it one after the other.
struct World {
  std::string profile;  // One entry of KubeSchedulerConfiguration's profiles, without its name.
  std::vector<Object> objects;
  std::vector<Object> pods;
  size_t most_placed = 0;  // How many of them stay, once bound.
};

// Exercises every filter and score of the default profile. No pod outranks another.
World PlacementWorld(uint32_t seed, int pods);

// Full nodes, budgets, and pods of higher priority. No two running pods started at the same time,
// so kube-scheduler never has to choose victims at random.
World PreemptionWorld(uint32_t seed, int pods);

}  // namespace berth::differential
