#pragma once

#include <optional>

#include "scheduler/reservations/state.h"

// What pending shields must look like. An autoscaler buys nothing for a pod that fits a node by its
// own reckoning, so each must fit just where the thing that it asks for would.
namespace berth::scheduler {

struct DemandOfHold {
  static DemandOfHold For(Cluster& cluster, const Hold& hold, Time now);

  Demand demand;
  // A node would take the pending shield but not the slot, for a reason that only owners can show.
  bool is_misleading = false;
  int64_t most_seats = api::Reservation::kMaxCount;  // For so many slots' owners does it speak.
  std::optional<Time> until;
};

// For a pod of Berth's that fits nowhere, but that an autoscaler takes to fit a virtual node. It
// sees one large node there, and knows nothing of the offer's terms.
std::optional<Demand> DemandOfPod(Cluster& cluster, const api::Pod& pod);

}  // namespace berth::scheduler
