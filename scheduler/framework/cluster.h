#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "api/server_version.h"
#include "base/type_map.h"
#include "scheduler/framework/extender.h"
#include "scheduler/framework/nominations.h"
#include "scheduler/ledger/catalog.h"
#include "scheduler/ledger/change.h"
#include "scheduler/ledger/ledger.h"
#include "scheduler/ledger/roster.h"

namespace berth::scheduler {

// What a pod that fits nowhere is told while another pod asks autoscalers for its room. They heed
// only the reason Unschedulable, and would buy that room twice.
struct SpokenFor {
  std::string_view reason;
  std::string remark;
};

// All that plugins know of the cluster. The engine owns it, and one thread uses it.
class Cluster {
 public:
  const NodeTable& nodes() const { return ledger.nodes(); }
  bool IsOurs(const api::Pod& pod) const {
    return scheduler_names.contains(pod.spec->scheduler_name);
  }

  // A plugin's own state, which all profiles share. It is made at its first use, from the Ledger or
  // the Cluster if it takes one. If it is a PodObserver, it follows the ledger from then on.
  template <typename T>
  T& State() {
    if (T* known = state_.Find<T>()) return *known;
    if constexpr (std::is_constructible_v<T, Ledger&>) state_.Get<T>(ledger);
    if constexpr (std::is_constructible_v<T, Cluster&>) state_.Get<T>(*this);
    if constexpr (std::is_default_constructible_v<T>) state_.Get<T>();
    if constexpr (std::is_base_of_v<PodObserver, T>) ledger.Observe(*state_.Find<T>());
    return *state_.Find<T>();
  }
  template <typename T>
  const T& State() const {
    return const_cast<Cluster*>(this)->State<T>();  // Making it changes nothing that can be seen.
  }

  Ledger ledger;
  Catalog catalog;
  Roster roster;
  Nominations nominations;
  Extenders extenders;
  std::unordered_map<std::string, SpokenFor> spoken_for;  // By the pod's UID.
  Changes changes;                        // Those that the engine has yet to pass on.
  std::set<std::string> scheduler_names;  // Of Berth's profiles.
  api::ServerVersion server_version;

 private:
  TypeMap state_;
};

}  // namespace berth::scheduler
