#pragma once

#include "cli/explain/explanation.h"

namespace berth::cli {

// A pod without a node, as one that might claim a slot.
struct Claimant {
  const api::Pod& pod;
  bool is_berths = false;                             // Its schedulerName is one that Berth serves.
  const scheduler::Diagnosis* under_berth = nullptr;  // Null if the cluster may not be listed.
};

// Adds which Reservations the pod owns, and what keeps it out of their slots. If the verdict is
// Unschedulable although a slot is free, that cause becomes the summary.
void ExplainAsOwner(Explanation& it, const Claimant& claimant, const Snapshot& visible, Time now);

}  // namespace berth::cli
