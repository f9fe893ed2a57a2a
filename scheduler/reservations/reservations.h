#pragma once

#include <deque>
#include <optional>
#include <string>

#include "api/guard.h"
#include "scheduler/framework/component.h"
#include "scheduler/reservations/calendar/evictor.h"
#include "scheduler/reservations/calendar/overbooking.h"
#include "scheduler/reservations/diagnostics.h"
#include "scheduler/reservations/guard/guard.h"
#include "scheduler/reservations/reconciler.h"
#include "scheduler/reservations/shields/demands.h"
#include "scheduler/reservations/shields/shielder.h"

namespace berth::scheduler {

// The component that holds room: it takes Reservations and shield pods, and passes each event to
// the parts that it concerns. The Reservation plugin then lets owners claim that room.
class Reservations final : public Component {
 public:
  explicit Reservations(ComponentHost& host);

  // Before any event. Shield pods live in `ns`; unless `enabled`, those that are found there are
  // removed.
  void UseShields(std::string ns, bool enabled);

  // Before any event too. See api::IsStartupTaint.
  void AddStartupTaints(std::vector<std::string> keys);

  // With the UID of the pod that was made, or an empty one if it was there already.
  void ShieldPodCreated(const api::ShieldPod& shield_pod, const Result<std::string>& uid, Time now);
  void ShieldPodMissing(const api::ShieldPod& shield_pod);

  // The status to write over `reservation`, as last applied, if it differs. Pods that claim a slot
  // are bound once it comes back through the engine's Apply.
  std::optional<api::Reservation::Status> StartStatusWrite(const api::ObjectMeta& reservation,
                                                           Time now,
                                                           WriteFor occasion = WriteFor::kNews);

  // Any replica may ask these, of what another scheduler is about to do.
  api::Ruling Judge(const api::GuardReview& review, Time now);
  bool NeedsGuard(Time now) const { return guard_.IsNeeded(now); }

  void OnPending(const PodPtr& pod) override;
  void OnNoLongerPending(const api::Pod& pod) override;
  void OnAssumed(Assignment& assignment) override;
  void OnNoLongerAssumed(const Assignment& assignment) override;
  void OnBound(const BoundPod& bound, Time now) override;
  void OnGone(const api::Pod& pod, const Resident* resident) override;
  bool Take(const AnyObject& object, bool exists) override;
  void OnCataloged(const AnyObject& object, bool has_new_spec) override;
  void OnProfile(const std::string& name, const ProfilePtr& profile) override;
  void OnChange(const Change& change) override;
  bool Hides(const api::Pod& pod) const override;
  std::optional<SlotKey> SlotOf(const api::Pod& bound) const override;
  Status PreBind(const Assignment& assignment) const override;
  std::optional<Time> NextDue() const override;
  void Step(Time now, Decisions& decisions) override;

 private:
  struct Departure {
    Time noticed;
    PodPtr pod;
  };

  void TakeShieldPod(const api::ShieldPod& shield_pod, bool exists);
  void OnJobChanged(const api::ObjectMeta& job);
  void OnLoanChanged(const Resident& pod);
  void OnPodChanged(const api::Pod& pod);
  void HoldRoomOf(const PodPtr& pod, Time now, Decisions& decisions);

  ComponentHost& host_;
  Cluster& cluster_;
  ReservationReconciler reconciler_;
  Guard guard_{cluster_, reconciler_};
  Shielder shielder_{cluster_};
  Evictor evictor_{host_};
  Overbooking overbooking_{cluster_};
  Demands demands_;
  HoldDiagnostics diagnostics_{cluster_};
  std::string shield_pod_namespace_;
  std::deque<Departure> departures_;  // Pods that have turned terminating, and may want a hold.
};

}  // namespace berth::scheduler
