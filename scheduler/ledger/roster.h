#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/check.h"
#include "scheduler/ledger/resident.h"

namespace berth::scheduler {

// Every live pod by namespace, bound or not, and of whichever scheduler.
class Roster {
 public:
  // Mutable, as a set's elements are const. The UID, by which it is found, never changes.
  struct Entry {
    mutable PodPtr pod;
    mutable std::vector<std::string> misfits;  // UIDs of the holders of free slots it did not fit.
  };

  void Set(const PodPtr& pod) { by_namespace_[pod->meta.ns].insert({pod}).first->pod = pod; }

  void Remove(const api::ObjectMeta& pod) {
    if (Find(pod.ns, pod.uid) == nullptr) return;
    const auto pods = by_namespace_.find(pod.ns);
    pods->second.erase(pods->second.find(pod.uid));
    if (pods->second.empty()) by_namespace_.erase(pods);
  }

  // Null if there is none.
  const api::Pod* Find(const std::string& ns, const std::string& uid) const {
    const auto entry = In(ns).find(uid);
    return entry != In(ns).end() ? entry->pod.get() : nullptr;
  }

  // These two need the pod to be there. The first gives it as it is now.
  const api::Pod& Latest(const api::ObjectMeta& pod) const { return *EntryOf(pod).pod; }
  void NoteMisfits(const api::ObjectMeta& pod, std::vector<std::string> holder_uids) {
    EntryOf(pod).misfits = std::move(holder_uids);
  }

  // Spares a copy of each UID, which would double the roster's memory.
  struct ByUid {
    using is_transparent = void;

    static std::string_view Of(const std::string& uid) { return uid; }
    static std::string_view Of(const Entry& entry) { return entry.pod->meta.uid; }
    size_t operator()(const auto& it) const { return std::hash<std::string_view>()(Of(it)); }
    bool operator()(const auto& a, const auto& b) const { return Of(a) == Of(b); }
  };
  using Entries = std::unordered_set<Entry, ByUid, ByUid>;

  const Entries& In(const std::string& ns) const {
    static const Entries kNone;
    const Entries* pods = api::Find(by_namespace_, ns);
    return pods != nullptr ? *pods : kNone;
  }

 private:
  const Entry& EntryOf(const api::ObjectMeta& pod) const {
    const auto entry = In(pod.ns).find(pod.uid);
    Check(entry != In(pod.ns).end(), "the pod is on the roster");
    return *entry;
  }

  std::unordered_map<std::string, Entries> by_namespace_;
};

}  // namespace berth::scheduler
