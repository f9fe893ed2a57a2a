#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <absl/container/btree_set.h>

#include "scheduler/ledger/resident.h"

namespace berth::scheduler {

// Every live pod by namespace, bound or not, and of whichever scheduler.
class Roster {
 public:
  // Mutable, as a set's elements are const. The UID, by which it is found, never changes.
  struct Entry {
    mutable PodPtr pod;
  };

  // Spares a copy of each UID, which would double the roster's memory.
  struct ByUid {
    using is_transparent = void;

    static std::string_view Of(const std::string& uid) { return uid; }
    static std::string_view Of(const Entry& entry) { return entry.pod->meta.uid; }
    size_t operator()(const auto& it) const { return std::hash<std::string_view>()(Of(it)); }
    bool operator()(const auto& a, const auto& b) const { return Of(a) == Of(b); }
  };
  using Entries = std::unordered_set<Entry, ByUid, ByUid>;

  void Set(const PodPtr& pod);
  void Remove(const api::ObjectMeta& pod);

  const Entries& In(const std::string& ns) const;

  // Null if there is none.
  const api::Pod* Find(const std::string& ns, const std::string& uid) const;

  // The pod as it is now. It must be there.
  const api::Pod& Latest(const api::ObjectMeta& pod) const;

  // Those whose controller has this name, whatever its kind. In no order.
  std::vector<const api::Pod*> ControlledBy(const std::string& ns, const std::string& name) const;

  // The UIDs of the holders of free slots that the pod did not fit.
  void NoteMisfits(const api::ObjectMeta& pod, std::vector<std::string> holder_uids);
  const std::vector<std::string>& MisfitsOf(const api::ObjectMeta& pod) const;

 private:
  std::unordered_map<std::string, Entries> by_namespace_;
  absl::btree_set<std::pair<size_t, const Entry*>> by_controller_;     // A hash of its key.
  std::unordered_map<std::string, std::vector<std::string>> misfits_;  // By the pod's UID.
};

}  // namespace berth::scheduler
