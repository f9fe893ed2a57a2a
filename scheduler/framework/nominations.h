#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/ledger/resident.h"

namespace berth::scheduler {

// A pending pod's right to the room that preemption is clearing for it.
struct Nomination {
  PodPtr pod;
  std::string node;
  std::vector<std::string> victims;  // UIDs, known before the watch shows them terminating.

  // Whether `other` must leave room for this pod.
  bool IsAheadOf(const api::Pod& other) const {
    return pod->spec.priority >= other.spec.priority && pod->meta.uid != other.meta.uid;
  }
};

class Nominations {
 public:
  using PodsByNode = std::map<std::string, std::vector<const Nomination*>>;

  void Set(Nomination nomination);
  void Remove(const std::string& pod_uid);

  const Nomination* Find(const std::string& pod_uid) const { return api::Find(by_pod_, pod_uid); }
  std::vector<const Nomination*> On(const std::string& node) const;
  const PodsByNode& by_node() const { return by_node_; }

 private:
  std::unordered_map<std::string, Nomination> by_pod_;
  PodsByNode by_node_;
};

}  // namespace berth::scheduler
