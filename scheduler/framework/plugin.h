#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "scheduler/framework/cluster.h"
#include "scheduler/framework/decision.h"
#include "scheduler/framework/feasible_nodes.h"
#include "scheduler/framework/scores.h"

namespace berth::scheduler {

class Cycle;

using Nodes = std::span<const NodeIndex>;  // In rising order.

// A plugin's answer about the pod as a whole.
struct Status {
  enum class Kind { kPass, kSkip, kWait, kReject };

  Kind kind = Kind::kPass;
  std::string reason;
  Duration patience{};  // How long to wait at most, after which `reason` is the rejection.

  static Status Pass() { return {}; }
  static Status SkipUnless(bool needed) { return {needed ? Kind::kPass : Kind::kSkip}; }
  static Status Reject(std::string reason) { return {Kind::kReject, std::move(reason)}; }
  static Status Wait(Duration patience, std::string reason) {
    return {Kind::kWait, std::move(reason), patience};
  }
  bool Stops() const { return kind == Kind::kWait || kind == Kind::kReject; }
};

struct QueueEntry {
  bool is_gated = false;
  Duration head_start{};  // How much longer the pod counts as having waited. It may be negative.
  std::string group;  // Pods that have the same are tried together, if PreFilter gives a PodGroup.
};

// A pod's place in the queue; the lowest goes first.
struct Rank {
  int64_t negated_priority = 0;
  Time since;

  auto operator<=>(const Rank&) const = default;
};

// A pod's node, from when it is chosen until the Binding is seen.
struct Assignment {
  PodPtr pod;
  std::string node;
  std::optional<SlotKey> slot;
  Attempt attempt;
  api::StringMap annotations;  // To ride in the Binding.
};

// kube-scheduler's extension points, in the order in which a pod meets them. A plugin overrides
// those that its PluginType lists.
//
// A plugin is immutable: what it must remember goes in the Cycle's or the Cluster's state. Each
// call covers all nodes, and may be repeated under a WhatIf, so no point may depend on another
// being enabled. All calls come from one thread, and must not block.
class Plugin {
 public:
  virtual ~Plugin() = default;

  // Asked again whenever the pod changes.
  virtual QueueEntry PreEnqueue(const api::Pod& /*pod*/) const { return {}; }
  virtual Rank QueueSort(const api::Pod& /*pod*/, Time /*queued*/) const { return {}; }

  // Skip spares the call to Filter. Wait retries the pod after its back-off, and tells no one.
  virtual Status PreFilter(Cycle& /*cycle*/) const { return Status::Pass(); }
  virtual void Filter(const Cycle& /*cycle*/, FeasibleNodes& /*feasible_nodes*/) const {}

  // Whether Filter rejects every node that has less of the resource free than the pod asks for.
  // Preemption can then rule nodes out by adding up their pods.
  virtual bool Checks(const Cycle& /*cycle*/, ResourceId /*resource*/) const { return false; }

  // No node fits. Returns what to add to the pod's message.
  virtual std::string PostFilter(Cycle& /*cycle*/, const FeasibleNodes& /*feasible_nodes*/) const {
    return {};
  }

  // Whether the plugin has an opinion on this pod.
  virtual bool PreScore(const Cycle& /*cycle*/) const { return true; }

  // One for each of the nodes: from 0, which `scores` starts at, to kMaxScore.
  virtual void Score(const Cycle& /*cycle*/, Nodes /*nodes*/, Scores /*scores*/) const {}

  // Unreserve undoes Reserve if the pod is not bound after all. Both are also called for a pod that
  // is only supposed, so that the next one is judged beside it.
  virtual void Reserve(Cluster& /*cluster*/, Assignment& /*assignment*/) const {}
  virtual void Unreserve(Cluster& /*cluster*/, const Assignment& /*assignment*/) const {}

  // After a Wait, both are asked again when the pod, a node or the catalog changes, and Permit also
  // when any pod comes to a node or leaves one.
  virtual Status Permit(const Cluster& /*cluster*/, const Assignment& /*assignment*/) const {
    return Status::Pass();
  }
  virtual Status PreBind(const Cluster& /*cluster*/, const Assignment& /*assignment*/) const {
    return Status::Pass();
  }

  // What must be done for PreBind to pass. Asked once, when the pod is past Permit.
  virtual std::optional<Decision> StartPreBind(const Cluster& /*cluster*/,
                                               const Assignment& /*assignment*/) const {
    return {};
  }

  // Nothing leaves the pod to the next plugin.
  virtual std::optional<Decision> Bind(const Assignment& /*assignment*/) const { return {}; }
  virtual void PostBind(Cluster& /*cluster*/, const Assignment& /*assignment*/) const {}

  // Whether `change` is worth another attempt for a pod that this plugin rejected, or saw at
  // PostFilter.
  virtual bool QueueingHint(const Cycle& /*cycle*/, const Change& change) const {
    return change.kind == Change::Kind::kNodeChanged;
  }

  // Whether `change` could help any pod at all. It is asked once, and QueueingHint only after a
  // yes.
  virtual bool Heeds(const Cluster& /*cluster*/, const Change& /*change*/) const { return true; }
};

}  // namespace berth::scheduler
