#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/check.h"
#include "scheduler/binder.h"
#include "scheduler/framework/component.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/framework/registry.h"
#include "scheduler/placer.h"
#include "scheduler/queue/queue.h"

namespace berth::scheduler {

// The scheduler's core: told what happens in the cluster, it says what to do. It has no clock, no
// I/O and no threads, so the same events always give the same decisions.
//
// Events may come in any order across kinds, and they only record. Everything is decided in Step,
// which must wait until all caches have synced. A standby replica just never calls it.
class Engine final : public ComponentHost {
 public:
  // It runs the components of `plugins`.
  Engine(const Registry& plugins, ProfilePtr built_in, Queue::Backoff backoff = {});
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  void Apply(NodePtr node);
  void Apply(PodPtr pod, Time now);
  void Apply(ProfilePtr profile, Time now);
  void Apply(const api::ServerVersion& version) { cluster_.server_version = version; }
  void Apply(const AnyObject& object) { Store(object, /*exists=*/true); }
  template <Cataloged T>
  void Apply(const std::shared_ptr<const T>& object) {
    Apply(AnyObject(object));
  }

  void Remove(const api::Node& node);
  void Remove(const api::Pod& pod);
  void RemoveProfile(const std::string& name, Time now);  // The built-in one comes back.
  void Remove(const AnyObject& object) { Store(object, /*exists=*/false); }
  template <Cataloged T>
  void Remove(const T& object) {
    Remove(AnyObject(std::make_shared<const T>(object)));
  }

  // Each Bind gets exactly one of these.
  void BindSucceeded(const std::string& pod_uid);
  void BindFailed(const std::string& pod_uid, const std::string& why, Time now);

  // Each AskExtenders gets exactly one call, with an answer for each of its questions.
  void Answer(const AskExtenders& ask, const ExtenderAnswers& answers, Time now);

  // Another decision for the pod could not be carried out. It tries again after its back-off.
  void Abandon(const std::string& pod_uid, std::string why, Time now) override;

  // From when Step has work; nothing if that needs an event first.
  std::optional<Time> NextDue() const;

  // Does one small piece of work, such as scheduling one pod. Components come before pods.
  Decisions Step(Time now);

  // The component of this type, which the engine must have.
  template <typename C>
  C& Get() const {
    for (const auto& component : components_) {
      if (auto* found = dynamic_cast<C*>(component.get())) return *found;
    }
    Die("the engine lacks a component that was asked for");
  }

  const Cluster& cluster() const { return cluster_; }
  Cluster& cluster() override { return cluster_; }  // For questions that need a WhatIf.
  const std::map<std::string, ProfilePtr, std::less<>>& profiles() const { return profiles_; }
  const Queue& queue() const { return queue_; }

 private:
  void Evict(Preempt preemption, Time now) override { placer_.Evict(std::move(preemption), now); }
  void Retry(const std::string& pod_uid) override;
  void Expedite(const std::string& pod_uid) override { queue_.Expedite(pod_uid); }
  void Recheck(const std::string& pod_uid) override { binder_.Recheck(pod_uid); }
  void Reapply(PodPtr pod) override { Apply(std::move(pod), latest_); }
  void Reapply(NodePtr node) override { Apply(std::move(node)); }
  void Publish() override;

  void ApplyBound(const PodPtr& pod, Time now);
  void ApplyPending(const PodPtr& pod, Time now);
  void ForgetPending(const api::Pod& pod);
  void Store(const AnyObject& object, bool exists);
  void Requeue(const std::string& scheduler_name, Time now);
  void TurnBack(const std::string& pod_uid, std::string_view reason, std::string message, Time now);
  void PassOnChanges();
  bool MayTakePod() const;

  Cluster cluster_;
  Queue queue_;
  Components components_;
  Binder binder_{cluster_, components_};
  Decisions decisions_;
  ExtenderLine extender_line_{cluster_.extenders, queue_, decisions_};
  Placer placer_{cluster_, queue_, binder_, extender_line_, decisions_};
  ProfilePtr built_in_;
  std::map<std::string, ProfilePtr, std::less<>> profiles_;
  std::unordered_map<std::string, PodPtr> pending_;  // Of every scheduler, by UID.
  Time latest_;                                      // That it has been told.
};

}  // namespace berth::scheduler
