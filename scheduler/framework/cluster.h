#pragma once

#include <map>
#include <ranges>
#include <set>
#include <string>

#include "scheduler/covers/cover_set.h"
#include "scheduler/framework/decision.h"
#include "scheduler/framework/nominations.h"
#include "scheduler/ledger/catalog.h"
#include "scheduler/ledger/change.h"
#include "scheduler/ledger/ledger.h"
#include "scheduler/ledger/roster.h"
#include "scheduler/reservations/hold.h"
#include "scheduler/reservations/owner_index.h"

namespace berth::scheduler {

// All that plugins know of the cluster.
struct Cluster {
  using HoldsByUid = std::map<std::string, Hold>;

  Ledger ledger;
  Catalog catalog;
  Roster roster;
  CoverSet covers{ledger};
  Nominations nominations;
  std::map<std::string, BindVolumes> assumed_volumes;  // By the UID of a pod on its way to a node.
  std::map<std::string, HoldsByUid> holds;             // By namespace.
  OwnerIndex owners;                                   // Of `holds`.
  Changes changes;                                     // Those that the engine has yet to pass on.
  std::set<std::string> scheduler_names;               // Of Berth's profiles.

  const NodeTable& nodes() const { return ledger.nodes(); }
  bool IsOurs(const api::Pod& pod) const {
    return scheduler_names.contains(pod.spec.scheduler_name);
  }
};

// They are const if the cluster is.
auto HoldsIn(auto& cluster, const std::string& ns) {
  auto* holds = api::Find(cluster.holds, ns);
  using Range = std::ranges::subrange<decltype(holds->begin())>;
  return (holds != nullptr ? Range(*holds) : Range()) | std::views::values;
}

// Null if there is none. It is const if the cluster is.
auto* FindHold(auto& cluster, const std::string& ns, const std::string& uid) {
  auto* in_namespace = api::Find(cluster.holds, ns);
  return in_namespace != nullptr ? api::Find(*in_namespace, uid) : nullptr;
}

// Those that the pod owns, by UID. They are const if the cluster is.
auto HoldsOwnedBy(auto& cluster, const Lineage& lineage) {
  std::vector<decltype(FindHold(cluster, {}, {}))> owned;
  for (const std::string& uid : cluster.owners.Candidates(lineage)) {
    auto* hold = FindHold(cluster, lineage.pod.ns, uid);
    if (hold != nullptr && hold->IsOwner(lineage)) owned.push_back(hold);
  }
  return owned;
}

}  // namespace berth::scheduler
