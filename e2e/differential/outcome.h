#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace berth::differential {

// What a scheduler made of one pod.
struct Outcome {
  std::set<std::string> feasible;
  std::map<std::string, int64_t>
      scores;           // By "PLUGIN on NODE"; no zeros, and none for a lone node.
  std::string message;  // If no node is feasible.
  std::string nominated_node;
  std::set<std::string> victims;
};

}  // namespace berth::differential
