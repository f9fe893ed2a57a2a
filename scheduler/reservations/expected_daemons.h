#pragma once

#include <optional>
#include <vector>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// The pods that DaemonSets are about to put on new nodes. An autoscaler has counted them in, so
// slots that took their room would need a node that nobody buys.
//
// A node is new while it is starting, and for a few minutes after it was made. A DaemonSet that
// can't create its pods keeps no room for longer than that.
class ExpectedDaemons {
 public:
  ExpectedDaemons(Cluster& cluster, Time now) : cluster_(cluster), now_(now) {}

  // Has those that fit take their room on the node. Returns whether any did.
  bool SupposeOn(NodeIndex node, WhatIf& what_if);

  // When the first of the nodes on which that happened stops being new by its age.
  std::optional<Time> first_lapse() const { return first_lapse_; }

 private:
  const std::vector<api::Pod>& Templates();
  bool HasItsPodOn(NodeIndex node, const api::Pod& daemon) const;

  Cluster& cluster_;
  Time now_;
  std::optional<std::vector<api::Pod>> templates_;
  std::optional<Time> first_lapse_;
};

}  // namespace berth::scheduler
