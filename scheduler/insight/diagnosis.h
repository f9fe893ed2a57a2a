#pragma once

#include <string>
#include <vector>

#include "scheduler/insight/guest.h"

namespace berth::scheduler {

// A node that the pod fits.
struct Candidate {
  std::string node;
  std::optional<std::string> reservation;  // That has a slot there for the pod.
  int64_t total = 0;
  std::vector<std::pair<std::string, int64_t>> scores;  // Weighted, by plugin.
};

// All that one attempt at scheduling a pod would find.
struct Diagnosis {
  size_t nodes = 0;
  std::vector<Candidate> candidates;  // Those with a slot first, then by score.
  std::vector<Obstacles> rejected;    // The closest first.

  // Only if there is no candidate.
  std::optional<Guest> guest;  // With one, there is none of the rest.
  std::string message;         // As in the pod's condition.
  std::optional<Preempt> preemption;
  bool awaits_victims = false;
  std::vector<Remedy> remedies;
};

// Decides nothing. The pod must not be on a node.
Diagnosis Diagnose(Cluster& cluster, const Profile& profile, const api::Pod& pod, Time now,
                   const EditFilter& is_possible = {});

}  // namespace berth::scheduler
