#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "api/guard.h"
#include "scheduler/reservations/reconciler.h"

namespace berth::scheduler {

// Judges what other schedulers are about to do to held room. It closes the races that shields
// can't, as those react to a change only after the other scheduler has seen it too.
//
// Every replica has one, and a standby steps nothing. So it relies on no judgement of the
// ReservationReconciler's, only on what the watches show.
class Guard {
 public:
  Guard(Cluster& cluster, const ReservationReconciler& reconciler)
      : cluster_(cluster), reconciler_(reconciler) {}

  // A pod that is admitted takes its room in the ledger, until the watch shows what came of it.
  api::Ruling Judge(const api::BindingReview& binding, Time now);
  api::Ruling Judge(const api::PreemptionReview& preemption, Time now);

  // Whether anything is held, or may be at any moment.
  bool IsNeeded(Time now) const;

  void OnBound(const Resident& pod, const PodPtr& before, Time now);  // Or changed there.
  void OnGone(const api::Pod& pod);
  void OnStored(const api::Reservation& reservation);
  void OnMarker(const std::string& node) { marked_[node].reset(); }  // It came or went.
  void OnNodeGone(const std::string& node);

  // When it next has something to forget.
  std::optional<Time> NextDue() const;
  void Step(Time now);

 private:
  struct Deletion {
    PodPtr pod;
    Time until;
  };

  // The resources of one node that are somebody's by a hold, and the hold of the asking pod's
  // namespace if there is one.
  struct Stake {
    Amounts kept;
    const Hold* own = nullptr;
  };

  const api::Pod* FindPod(const api::BindingReview& binding) const;
  bool HasAnythingAtStake(NodeIndex node) const;
  Stake SupposeHolds(WhatIf& what_if, NodeIndex node, const api::Pod& pod, Time now);
  bool GoesBefore(const api::Pod& pod, const Hold& hold, const Hold::Slot& slot) const;
  void SupposeHoldsToCome(WhatIf& what_if, NodeIndex node, Stake& stake, Time now);
  std::optional<std::string> WhyNotBind(const api::Pod& pod, NodeIndex node, Time now);
  std::optional<std::string> WhyNotEvict(const Resident& victim, const api::Pod& preemptor,
                                         Time now);
  bool IsOverstated(const std::string& node, Time now);
  void Admit(const api::Pod& pod, const std::string& node, Time now);
  void Dismiss(const std::string& uid);

  Cluster& cluster_;
  const ReservationReconciler& reconciler_;
  std::map<std::string, Time> admitted_;  // By UID: until when each takes room.
  std::set<std::pair<Time, std::string>> admission_ends_;
  std::map<std::string, Time> doomed_;        // Victims that it admitted, by UID, and when.
  std::deque<Deletion> deletions_;            // Of pods that ask for a hold, until that is stored.
  std::set<std::string> asking_;              // UIDs of pods that are annotated for a hold.
  std::map<std::string, Time> last_claimed_;  // By node.
  std::map<std::string, std::optional<Time>> marked_;  // By node. The time is set at the next look.
};

}  // namespace berth::scheduler
