#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/ledger/resident.h"

namespace berth::scheduler {

// A pending pod's right to room on a node.
struct Nomination {
  enum class Cause {
    kPreemption,  // That is clearing the room.
    kTurn,        // The room is free, and the pod outranks a slot that waits for it.
    kExpected,    // The same, for a deleted pod's replacement that has yet to be made.
    kDaemon,      // The pod is of no use on any other node, so slots make way for it.
  };

  PodPtr pod;
  std::string node;
  std::vector<std::string> victims;  // UIDs, known before the watch shows them terminating.
  Cause cause = Cause::kPreemption;

  bool IsByPreemption() const { return cause == Cause::kPreemption; }
  bool IsATurn() const { return cause == Cause::kTurn || cause == Cause::kExpected; }

  // Whether `other` must leave room for this pod. An equal may be the one that is expected.
  bool IsAheadOf(const api::Pod& other) const {
    if (cause == Cause::kDaemon) return pod->meta.uid != other.meta.uid;
    if (cause == Cause::kExpected) return pod->spec->priority > other.spec->priority;
    return pod->spec->priority >= other.spec->priority && pod->meta.uid != other.meta.uid;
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
