#pragma once

#include <functional>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>

#include "scheduler/reservations/alarms.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/slot_verification.h"
#include "scheduler/reservations/surveys.h"

namespace berth::scheduler {

// Keeps every Reservation's slots as its spec wants them: knows when each needs another look, and
// when it is over. Events only mark what to look at; all judging happens in Step, from the state of
// the cluster then, so it is the same after a restart.
class ReservationReconciler {
 public:
  struct Hooks {
    std::function<void(Hold&)> on_review;
    std::function<void(NodeIndex)> on_gathered;  // What slots there have so far may have changed.
    std::function<void(Preempt, Time now)> evict;
  };

  ReservationReconciler(Cluster& cluster, Hooks hooks)
      : cluster_(cluster), hooks_(std::move(hooks)) {}

  void Set(ReservationPtr reservation);
  void Remove(const api::ObjectMeta& reservation);
  void SetProfile(ProfilePtr profile);  // The one that places slots.

  void OnChange(const Change& change);
  void OnClaimChanged(const SlotKey& slot);
  void OnLoanChanged(const Transient& borrower);
  void OnShieldStands(NodeIndex node);  // Or a marker.
  void OnPending(const PodPtr& pod);
  void OnNoLongerPending(const api::Pod& pod);
  void OnPreempted(const SlotKey& slot, Time now);  // One of its pods is.
  void OnGone(const PodPtr& pod);                   // From its node.
  void OnBound(const Resident& pod, bool by_us);
  void OnWorkloadChanged(const api::Kind& kind, const api::ObjectMeta& workload);
  void OnDaemonSetChanged() { ReviewAllThatWant(); }
  void OnLookupChanged() { surveys_.OnAnyChange(); }
  void OnTermsChanged();  // A PriorityClass, a ReservationPolicy or a namespace has.
  void OnQuotaChanged(const std::string& ns);
  void OnQuotaUseChanged(const std::string& ns);

  // The slots on this node may no longer fit there.
  void Suspect(NodeIndex node);

  std::optional<Time> NextDue() const;

  // Does one small piece of what is due.
  void Step(Time now, Decisions& decisions);

  // A review ends in a StoreReservation of its own, and until then the status would mislead. One
  // that is only put off for claims doesn't count, or a stream of them would keep any from being
  // stored.
  bool AwaitsReview(const Hold& hold) const { return to_review_.contains(HoldRank::Of(hold)); }

  const Precedence& precedence() const { return precedence_; }
  const Profile& profile() const { return *profile_; }

 private:
  void SuspectSlotsOf(Hold& hold);
  void Admit(Hold& hold);
  void Forget(const Hold& hold) { Forget(HoldRank::Of(hold)); }
  void Forget(const HoldRank& rank);
  void ReviewGroupOf(const Hold& hold);
  void WakeAt(const Hold& hold, std::optional<Time> time) { alarms_.Set(HoldRank::Of(hold), time); }
  void TakeUpClaims(Time now);
  void RefreshTerms();
  void ReviewAllThatWant();
  void ReviewThosePinnedTo(const std::string& node);
  void ReviewThoseWhoHeedOtherSlots();
  void KeepWithinQuota(const std::string& ns, Time now);
  void Survey(Hold& hold);
  void Verify(const std::string& node, Time now);
  void VerifyBookings(const std::string& node, Time now, Decisions& decisions);
  void Regrow(NodeIndex node, Time now, bool only_booked);
  void ReviewAndStore(const HoldRank& rank, Time now, Decisions& decisions);
  void ReviewInFirmGroup(Hold& hold, Time now);
  void Review(Hold& hold, Time now);
  void AllocateSlots(Hold& hold, Time now);
  std::optional<Time> SettleClaim(Hold& hold, const Hold::Slot& slot, Time now);

  Cluster& cluster_;
  Hooks hooks_;
  ProfilePtr profile_;
  std::minstd_rand random_;
  Precedence precedence_{cluster_};
  Surveys surveys_;

  std::set<HoldRank> to_review_;
  std::set<std::string> suspect_nodes_;
  // The same two, for claims on holds with many slots, whose reviews are paced.
  struct {
    std::set<HoldRank> holds;
    std::set<std::string> nodes;
    std::optional<Duration> pause;
    Time not_before;
  } claimed_;
  Alarms<HoldRank> alarms_;
  Alarms<std::string> node_alarms_;
  std::map<std::string, std::set<SlotKey>> inherited_promises_;  // By the UID of a pending pod.
  std::map<HoldRank, Amounts> wanting_;  // What a node must have free to be worth a new try.
  bool terms_are_stale_ = false;
  bool has_led_ = false;
  std::set<std::string> quotas_to_check_;  // Namespaces.
  Time next_quota_check_;
};

}  // namespace berth::scheduler
