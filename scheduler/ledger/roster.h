#pragma once

#include <ranges>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/ledger/resident.h"

namespace berth::scheduler {

// Every live pod by namespace, bound or not, and of whichever scheduler.
class Roster {
 public:
  struct Entry {
    PodPtr pod;
    std::vector<std::string> misfits;  // UIDs of the holders of free slots that it did not fit.
  };

  void Set(const PodPtr& pod) { by_namespace_[pod->meta.ns][pod->meta.uid].pod = pod; }

  void Remove(const api::ObjectMeta& pod) {
    ByUid* pods = api::Find(by_namespace_, pod.ns);
    if (pods != nullptr && pods->erase(pod.uid) != 0 && pods->empty()) by_namespace_.erase(pod.ns);
  }

  // Null if there is none.
  const api::Pod* Find(const std::string& ns, const std::string& uid) const {
    const ByUid* pods = api::Find(by_namespace_, ns);
    const Entry* entry = pods != nullptr ? api::Find(*pods, uid) : nullptr;
    return entry != nullptr ? entry->pod.get() : nullptr;
  }

  // The pod as it is now. It must be there.
  const api::Pod& Latest(const api::ObjectMeta& pod) const {
    return *by_namespace_.at(pod.ns).at(pod.uid).pod;
  }

  void NoteMisfits(const api::ObjectMeta& pod, std::vector<std::string> holder_uids) {
    by_namespace_.at(pod.ns).at(pod.uid).misfits = std::move(holder_uids);
  }

  auto In(const std::string& ns) const {
    static const ByUid kNone;
    const ByUid* pods = api::Find(by_namespace_, ns);
    return (pods != nullptr ? *pods : kNone) | std::views::values;
  }

 private:
  using ByUid = std::unordered_map<std::string, Entry>;

  std::unordered_map<std::string, ByUid> by_namespace_;
};

}  // namespace berth::scheduler
