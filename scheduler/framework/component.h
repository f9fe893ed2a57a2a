#pragma once

#include <optional>

#include "scheduler/framework/profile.h"

namespace berth::scheduler {

// What the engine does for a component.
class ComponentHost {
 public:
  virtual Cluster& cluster() = 0;
  virtual void Evict(Preempt preemption, Time now) = 0;
  virtual void Retry(const std::string& pod_uid) = 0;  // If it fitted nowhere.

  // Has the pod tried before all others, once.
  virtual void Expedite(const std::string& pod_uid) = 0;

  // Has PreBind asked again for a pod that waits on its node.
  virtual void Recheck(const std::string& pod_uid) = 0;

  // Takes in a pod or a node again, for when Component::Amend would now change it.
  virtual void Reapply(PodPtr pod) = 0;
  virtual void Reapply(NodePtr node) = 0;

  // Sends a pod that waits on its node back to the queue, unless its Binding is on its way.
  virtual void Abandon(const std::string& pod_uid, std::string why, Time now) = 0;

  // For a component that has been told something from outside: passes on the cluster's changes, and
  // has the pods that wait on their nodes looked at again.
  virtual void Publish() = 0;

 protected:
  ~ComponentHost() = default;
};

// A pod that the watch shows on a node, for the first time or with a change.
struct BoundPod {
  const Resident& before;  // Its `pod` is null if the ledger didn't have it.
  const Resident& after;
  bool was_assumed = false;  // This replica chose its node.
  bool counts_alike = false;
};

// Work that runs beside the scheduling cycle, whichever profiles enable the plugin that brings it.
//
// Like the engine, it has no clock, I/O or threads. Every replica tells it of events, which may
// only record; only the leader calls Step, before any pod is scheduled.
class Component {
 public:
  virtual ~Component() = default;

  // May replace a pod or a node with a copy that says more, before anything else sees it. It must
  // make the same of its own result.
  virtual void Amend(PodPtr& /*pod*/) {}
  virtual void Amend(NodePtr& /*node*/) {}

  virtual void OnPending(const PodPtr& /*pod*/) {}  // Of any scheduler. Again at each change.
  virtual void OnNoLongerPending(const api::Pod& /*pod*/) {}
  virtual void OnAssumed(Assignment& /*assignment*/) {}  // Before any plugin's Reserve.
  virtual void OnNoLongerAssumed(const Assignment& /*assignment*/) {}
  virtual void OnBound(const BoundPod& /*pod*/, Time /*now*/) {}

  // It was deleted or has finished. Unless that is null, `resident` is about to leave the ledger.
  virtual void OnGone(const api::Pod& /*pod*/, const Resident* /*resident*/) {}

  // An object other than a pod or a node has come, changed or gone. Every component is offered it,
  // and unless one takes it, it reaches the catalog, and then OnCataloged. Whoever takes one calls
  // Publish, if it must.
  virtual bool Take(const AnyObject& /*object*/, bool /*exists*/) { return false; }
  virtual void OnCataloged(const AnyObject& /*object*/, bool /*has_new_spec*/) {}

  virtual void OnProfile(const std::string& /*name*/, const ProfilePtr& /*null_if_gone*/) {}
  virtual void OnChange(const Change& /*change*/) {}

  // How the ledger counts a pod: not at all, or within a slot.
  virtual bool Hides(const api::Pod& /*pod*/) const { return false; }
  virtual std::optional<SlotKey> SlotOf(const api::Pod& /*bound*/) const { return {}; }

  // As a plugin's, and after those, for every pod of every profile.
  virtual Status PreBind(const Assignment& /*assignment*/) const { return Status::Pass(); }

  // From when Step has work. Each Step does one small piece of it.
  virtual std::optional<Time> NextDue() const { return {}; }
  virtual void Step(Time /*now*/, Decisions& /*decisions*/) {}
};

// For PluginType::component.
template <typename C>
std::unique_ptr<Component> MakeComponent(ComponentHost& host) {
  return std::make_unique<C>(host);
}

using Components = std::vector<std::unique_ptr<Component>>;

}  // namespace berth::scheduler
