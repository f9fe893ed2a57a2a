#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "scheduler/binder.h"
#include "scheduler/covers/shielder.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/guard/guard.h"
#include "scheduler/placer.h"
#include "scheduler/queue/queue.h"
#include "scheduler/reservations/advisor.h"
#include "scheduler/reservations/keeper.h"

namespace berth::scheduler {

// What the plugins make of a pod, leaving its slots aside.
struct Evaluation {
  std::vector<std::string> feasible;
  std::vector<PluginScores> scores;  // In the order of `feasible`.
  Sieve::Histogram rejections;
};

// The scheduler's core: told what happens in the cluster, it says what to do. It has no clock, no
// I/O and no threads, so the same events always give the same decisions.
//
// Events may come in any order across kinds, and they only record. Everything is decided in Step,
// which must wait until all caches have synced. A standby replica just never calls it.
class Engine {
 public:
  explicit Engine(ProfilePtr built_in, Queue::Backoff backoff = {});
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Before any event. Covers live in `ns`; unless `enabled`, those that are found there are
  // removed.
  void UseShields(std::string ns, bool enabled);

  void Apply(NodePtr node);
  void Apply(const std::shared_ptr<const api::Cover>& cover);
  void Apply(PodPtr pod, Time now);
  void Apply(ReservationPtr reservation);
  void Apply(ProfilePtr profile, Time now);
  template <Cataloged T>
  void Apply(const std::shared_ptr<const T>& object) {
    const std::shared_ptr<const T> old = cluster_.catalog.Find<T>(object->meta.Key());
    cluster_.catalog.Set(object);
    OnLookupChanged(T::kKind, object->meta, old && HaveSameSpec(*old, *object));
  }

  void Remove(const api::Node& node);
  void Remove(const api::Cover& cover);
  void Remove(const api::Pod& pod);
  void Remove(const api::Reservation& reservation);
  void RemoveProfile(const std::string& name, Time now);  // The built-in one comes back.
  template <Cataloged T>
  void Remove(const T& object) {
    cluster_.catalog.Remove(object);
    OnLookupChanged(T::kKind, object.meta, false);
  }

  // Each Bind gets exactly one of these.
  void BindSucceeded(const std::string& pod_uid);
  void BindFailed(const std::string& pod_uid, const std::string& why, Time now);

  // With the UID of the pod that was made, or an empty one if it was there already.
  void CoverRaised(const api::Cover& cover, const Result<std::string>& uid, Time now);
  void CoverMissing(const api::Cover& cover);

  // Another decision for the pod could not be carried out. It tries again after its back-off.
  void Abandon(const std::string& pod_uid, std::string why, Time now);

  // From when Step has work; nothing if that needs an event first.
  std::optional<Time> NextDue() const;

  // Does one small piece of work, such as scheduling one pod. Holds come before pods.
  Decisions Step(Time now);

  // The status to write over `reservation`, as last applied, if there is any news. Pods that
  // claim a slot are bound once it comes back through Apply.
  std::optional<api::Reservation::Status> StartStatusWrite(const api::ObjectMeta& reservation,
                                                           Time now);

  // Any replica may ask these, of what another scheduler is about to do.
  api::Ruling Judge(const api::GuardReview& review, Time now);
  bool NeedsGuard(Time now) const { return guard_.IsNeeded(now); }

  // Decides nothing. Fails if the pod as a whole is refused.
  Result<Evaluation> Evaluate(const api::Pod& pod);

  const Cluster& cluster() const { return cluster_; }
  Cluster& cluster() { return cluster_; }  // For questions that need a WhatIf.
  const std::map<std::string, ProfilePtr, std::less<>>& profiles() const { return profiles_; }
  const Queue& queue() const { return queue_; }

 private:
  struct Departure {
    Time noticed;
    PodPtr pod;
  };

  static bool HaveSameSpec(const auto& a, const auto& b) {
    return a.meta.generation == b.meta.generation;
  }
  static bool HaveSameSpec(const api::ResourceQuota& a, const api::ResourceQuota& b) {
    return a.entries == b.entries && a.scopes == b.scopes;  // It has no generation.
  }

  void OnCoverLost(const api::Cover& cover);
  void ApplyBound(const PodPtr& pod, Time now);
  void HoldRoomOf(const PodPtr& pod, Time now);
  void ApplyPending(const PodPtr& pod, Time now);
  void ForgetPending(const api::Pod& pod);
  void OnPodsChanged(const std::string& ns);
  void Requeue(const std::string& scheduler_name, Time now);

  void OnLookupChanged(const api::Kind& kind, const api::ObjectMeta& object, bool same_spec);
  void TurnBack(const std::string& pod_uid, std::string_view reason, std::string message, Time now);
  void PassOnChanges();
  bool MayTakePod() const;

  Cluster cluster_;
  Queue queue_;
  Keeper keeper_;
  Guard guard_{cluster_, keeper_};
  Shielder shielder_{cluster_};
  Advisor advisor_{cluster_};
  Binder binder_;
  Decisions decisions_;
  Placer placer_;
  ProfilePtr built_in_;
  std::string cover_namespace_;
  std::deque<Departure> departures_;  // Pods that have turned terminating, and may want a hold.
  std::map<std::string, ProfilePtr, std::less<>> profiles_;
  std::unordered_map<std::string, PodPtr> pending_;  // Of every scheduler, by UID.
};

}  // namespace berth::scheduler
