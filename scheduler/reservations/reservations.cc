#include "scheduler/reservations/reservations.h"

#include "scheduler/reservations/hold_on_delete.h"
#include "scheduler/reservations/next_pod.h"

namespace berth::scheduler {

Reservations::Reservations(ComponentHost& host)
    : host_(host),
      cluster_(host.cluster()),
      reconciler_(
          cluster_,
          {.on_review =
               [this](Hold& hold) {
                 evictor_.OnReview(hold);
                 overbooking_.OnReview(hold);
                 demands_.OnReview(hold);
                 diagnostics_.Touch(hold.meta().ns);
               },
           .on_gathered = [this](NodeIndex node) { shielder_.OnNodeChanged(node); },
           .evict = [&host](Preempt victims, Time now) { host.Evict(std::move(victims), now); }}),
      demands_(
          cluster_,
          {.on_changed = [this](std::string place) { shielder_.OnDemandChanged(std::move(place)); },
           .retry = [&host](const std::string& uid) { host.Retry(uid); }}) {}

void Reservations::UseShields(std::string ns, bool enabled) {
  shield_pod_namespace_ = std::move(ns);
  ShieldPodsOf(cluster_).enabled = enabled;
}

void Reservations::AddStartupTaints(std::vector<std::string> keys) {
  cluster_.State<ReservationState>().startup_taints = std::move(keys);
}

void Reservations::ShieldPodCreated(const api::ShieldPod& shield_pod,
                                    const Result<std::string>& uid, Time now) {
  shielder_.OnRaised(shield_pod, uid, now);
  if (!uid && shield_pod.role == api::ShieldPod::Role::kPending)
    demands_.OnPendingShieldChanged(shield_pod);
  diagnostics_.Touch(shield_pod.reservation.substr(0, shield_pod.reservation.find('/')));
  if (!uid) host_.Publish();
}

void Reservations::ShieldPodMissing(const api::ShieldPod& shield_pod) {
  shielder_.OnMissing(shield_pod);
  host_.Publish();
}

std::optional<api::Reservation::Status> Reservations::StartStatusWrite(
    const api::ObjectMeta& reservation, Time now, WriteFor occasion) {
  Hold* hold = FindHold(cluster_, reservation.ns, reservation.uid);
  if (hold == nullptr || reconciler_.AwaitsReview(*hold)) return std::nullopt;
  return hold->StartWrite(ShieldPodsOf(cluster_).ExposureOf(*hold), now, occasion);
}

api::Ruling Reservations::Judge(const api::GuardReview& review, Time now) {
  api::Ruling ruling;
  if (const auto* it = std::get_if<api::BindingReview>(&review)) ruling = guard_.Judge(*it, now);
  if (const auto* it = std::get_if<api::PreemptionReview>(&review)) ruling = guard_.Judge(*it, now);
  host_.Publish();
  return ruling;
}

void Reservations::OnPending(const PodPtr& pod) {
  OnPodChanged(*pod);
  reconciler_.OnPending(pod);
  demands_.OnPodChanged(*pod);
  if (const auto node = cluster_.nodes().Find(pod->nominated_node)) reconciler_.Suspect(*node);
}

void Reservations::OnNoLongerPending(const api::Pod& pod) {
  reconciler_.OnNoLongerPending(pod);
  demands_.OnPodChanged(pod);
}

void Reservations::OnAssumed(Assignment& assignment) {
  demands_.OnPodChanged(*assignment.pod);
  const Resident& resident = *cluster_.ledger.FindPod(assignment.pod->meta.uid);
  const Hold* claimed = assignment.slot
                            ? FindHold(cluster_, assignment.slot->ns, assignment.slot->holder_uid)
                            : nullptr;
  if (claimed != nullptr && claimed->ends_at())
    assignment.annotations[std::string(api::kEndsAtKey)] = api::FormatTime(*claimed->ends_at());
  CalendarOf(cluster_).Assume(resident, Stay::Of(assignment.annotations));
  evictor_.OnAssumed(resident);
  // A slot that gathers makes do with less while a guest is there, or a gang that outranks it.
  const auto gathers_below = [&](const SlotKey* it) {
    return cluster_.ledger.FindRoom(*it)->IsGatheringBelow(assignment.pod->spec->priority);
  };
  if (assignment.annotations.contains(api::kEndsAtKey) ||
      std::ranges::any_of(cluster_.ledger.SlotsOn(resident.node), gathers_below))
    reconciler_.Suspect(resident.node);

  // What came with the pod, copied from another, must not count once it is bound.
  for (const std::string_view key : {api::kClaimedKey, api::kEndsAtKey, api::kBorrowedKey}) {
    if (assignment.pod->meta.annotations.contains(key)) assignment.annotations.emplace(key, "");
  }
  if (assignment.slot) reconciler_.OnClaimChanged(*assignment.slot);
}

void Reservations::OnNoLongerAssumed(const Assignment& assignment) {
  demands_.OnPodChanged(*assignment.pod);
  CalendarOf(cluster_).Unassume(assignment.pod->meta.uid);
  evictor_.OnNoLongerAssumed(assignment);
  const Resident& resident = *cluster_.ledger.FindPod(assignment.pod->meta.uid);
  OnLoanChanged(resident);
  shielder_.OnGuestChanged(resident);
  if (!assignment.slot) return;
  reconciler_.OnClaimChanged(*assignment.slot);
  // A victim that is not bound yet only goes back to the queue, so no watch will tell of it.
  for (const Nomination* it : cluster_.nominations.On(assignment.node)) {
    if (std::ranges::count(it->victims, assignment.pod->meta.uid) == 0) continue;
    reconciler_.OnPreempted(*assignment.slot, assignment.attempt.started);
  }
  if (const auto node = cluster_.nodes().Find(assignment.node)) shielder_.OnNodeChanged(*node);
}

void Reservations::OnBound(const BoundPod& bound, Time now) {
  const PodPtr& pod = bound.after.pod;
  const PodPtr& before = bound.before.pod;
  OnPodChanged(*pod);
  guard_.OnBound(bound.after, before, now);
  if (!bound.counts_alike) {
    if (bound.before.slot) reconciler_.OnClaimChanged(*bound.before.slot);
    if (bound.after.slot) reconciler_.OnClaimChanged(*bound.after.slot);
  }
  const bool has_new_stay =
      before && Stay::Of(before->meta.annotations) != Stay::Of(pod->meta.annotations);
  // A slot's shield defends it only from pods that have yet to start. Bookings don't care.
  const bool has_started_beside_a_slot = before && before->started != pod->started &&
                                         !cluster_.ledger.SlotsOn(bound.after.node).empty();
  if (!bound.counts_alike || has_new_stay || has_started_beside_a_slot ||
      before->deadline != pod->deadline)
    reconciler_.Suspect(bound.after.node);
  if (has_new_stay && !bound.was_assumed)
    cluster_.changes.push_back({Change::Kind::kRoomFreed, bound.after.node});
  if (!bound.counts_alike) OnLoanChanged(bound.after);
  evictor_.OnBound(bound.after);
  if (bound.after.slot && pod->preempted && !(before && before->preempted)) {
    reconciler_.OnPreempted(*bound.after.slot, now);
  }
  if (bound.was_assumed || !before) reconciler_.OnBound(bound.after, bound.was_assumed);
  if (pod->meta.deleted && !(before && before->meta.deleted)) {
    departures_.push_back({now, pod});
    while (departures_.front().noticed + kDepartureMemory < now) departures_.pop_front();
  }
}

void Reservations::OnGone(const api::Pod& pod, const Resident* resident) {
  OnPodChanged(pod);
  guard_.OnGone(pod);
  evictor_.OnGone(pod);
  if (resident == nullptr) return;
  OnLoanChanged(*resident);
  reconciler_.OnGone(resident->pod);
  if (resident->slot) reconciler_.OnClaimChanged(*resident->slot);
}

void Reservations::OnLoanChanged(const Resident& pod) {
  const Transient* it =
      CalendarOf(cluster_).HasBorrowers() ? CalendarOf(cluster_).Find(pod) : nullptr;
  if (it != nullptr && it->stay.IsBorrowed()) reconciler_.OnLoanChanged(*it);
}

// Its deadline may be one that a booking counts on, or one that lets its pods be backfilled.
void Reservations::OnJobChanged(const api::ObjectMeta& meta) {
  if (!cluster_.ledger.HasRooms()) return;
  const auto job = cluster_.catalog.Find<api::Job>(meta.Key());
  if (job && !job->time_limit && meta.generation <= 1) return;
  for (const api::Pod* it : cluster_.roster.ControlledBy(meta.ns, meta.name)) {
    const api::ObjectMeta& pod = it->meta;
    if (pod.controller->uid != meta.uid) continue;
    const Resident* resident = cluster_.ledger.FindPod(pod.uid);
    resident != nullptr ? reconciler_.Suspect(resident->node) : host_.Retry(pod.uid);
  }
}

void Reservations::OnPodChanged(const api::Pod& pod) {
  UseCountsOf(cluster_).OnPodsChanged(pod.meta.ns);
  diagnostics_.OnPodChanged(pod);
  reconciler_.OnQuotaUseChanged(pod.meta.ns);
}

bool Reservations::Take(const AnyObject& object, bool exists) {
  if (const auto shield_pod = object.As<api::ShieldPod>()) {
    TakeShieldPod(*shield_pod, exists);
    host_.Publish();
    return true;
  }
  const ReservationPtr reservation = object.As<api::Reservation>();
  if (reservation && exists) {
    guard_.OnStored(*reservation);
    reconciler_.Set(reservation);
  } else if (reservation) {
    reconciler_.Remove(reservation->meta);
  }
  if (reservation) host_.Publish();
  return reservation != nullptr;
}

void Reservations::TakeShieldPod(const api::ShieldPod& shield_pod, bool exists) {
  exists ? shielder_.Set(shield_pod) : shielder_.Remove(shield_pod);
  if (shield_pod.role == api::ShieldPod::Role::kPending)
    return demands_.OnPendingShieldChanged(shield_pod);
  if (shield_pod.role == api::ShieldPod::Role::kMarker) guard_.OnMarker(shield_pod.node);
  const std::optional<NodeIndex> node = cluster_.nodes().Find(shield_pod.node);
  if (!node) return;
  const bool is_lost = !exists || shield_pod.finished || shield_pod.meta.deleted;
  if (is_lost && shield_pod.role == api::ShieldPod::Role::kShield) reconciler_.Suspect(*node);
  if (!is_lost && shield_pod.stands) reconciler_.OnShieldStands(*node);
}

void Reservations::OnCataloged(const AnyObject& object, bool has_new_spec) {
  const api::Kind& kind = object.kind;
  if (KindList<api::Namespace, api::PriorityClass, api::ReservationPolicy>::Has(kind)) {
    reconciler_.OnTermsChanged();
    if (kind.name != api::Namespace::kKind.name) diagnostics_.TouchAll();
  } else if (WorkloadKinds::Has(kind)) {
    if (!has_new_spec) return;
    if (kind.name == api::Job::kKind.name) OnJobChanged(object.meta);
    reconciler_.OnWorkloadChanged(kind, object.meta);
    diagnostics_.Touch(object.meta.ns);
  } else if (kind.name == api::DaemonSet::kKind.name && has_new_spec) {
    reconciler_.OnDaemonSetChanged();
  } else if (kind.name == api::ResourceQuota::kKind.name && has_new_spec) {
    reconciler_.OnQuotaChanged(object.meta.ns);
  }
}

void Reservations::OnProfile(const std::string& name, const ProfilePtr& profile) {
  auto& profiles = cluster_.State<ReservationState>().profiles;
  if (profile && !profiles.contains(name)) {
    CalendarOf(cluster_).OnProfileAdded(name);
    for (NodeIndex node = 0; node < cluster_.nodes().rows(); ++node) {
      for (const Transient& it : CalendarOf(cluster_).PageOf(node).pods)
        evictor_.OnBound(*it.resident);
      evictor_.OnNodeChanged(node);
      reconciler_.Suspect(node);
      shielder_.OnNodeChanged(node);
    }
  }
  profile ? (void)profiles.insert_or_assign(name, profile) : (void)profiles.erase(name);
  if (name == kBuiltInProfile) reconciler_.SetProfile(profile);
  reconciler_.OnLookupChanged();
  diagnostics_.TouchAll();
}

void Reservations::OnChange(const Change& change) {
  if (change.kind == Change::Kind::kLookupChanged) return reconciler_.OnLookupChanged();
  if (change.IsOfANode()) {
    CalendarOf(cluster_).OnNodeChanged(cluster_.nodes().Name(change.node));
    diagnostics_.TouchAll();
  }
  evictor_.OnNodeChanged(change.node);
  overbooking_.OnAnyChange();
  if (change.kind == Change::Kind::kNodeRemoved)
    guard_.OnNodeGone(cluster_.nodes().Name(change.node));
  reconciler_.OnChange(change);
  shielder_.OnNodeChanged(change.node);
}

bool Reservations::Hides(const api::Pod& pod) const {
  return pod.meta.ns == shield_pod_namespace_ &&
         pod.meta.labels.contains(api::ShieldPod::kShieldLabel);
}

std::optional<SlotKey> Reservations::SlotOf(const api::Pod& bound) const {
  return AdoptionsOf(cluster_).SlotOf(bound);
}

// The kubelet would fail a pod that came while a shield still had its room.
Status Reservations::PreBind(const Assignment& assignment) const {
  const Resident& resident = *cluster_.ledger.FindPod(assignment.pod->meta.uid);
  const std::optional<SlotKey>& slot = assignment.slot;
  const Hold* claimed = slot ? FindHold(cluster_, slot->ns, slot->holder_uid) : nullptr;
  if (Status status = evictor_.PreBind(resident, assignment.attempt.started); status.Stops())
    return status;
  if (!ShieldPodsOf(cluster_).IsInTheWayOf(resident, claimed, evictor_.WaitingBeside(resident)))
    return Status::Pass();
  const Duration for_borrowers = claimed != nullptr && claimed->spec().lend
                                     ? std::chrono::seconds(claimed->spec().lend->grace_seconds)
                                     : Duration();
  return Status::Wait(std::chrono::seconds(60) + for_borrowers,
                      fmt::format("a shield on node {} has not stopped", assignment.node));
}

std::optional<Time> Reservations::NextDue() const {
  if (!departures_.empty()) return Time();
  std::optional<Time> due;
  for (const std::optional<Time> it :
       {guard_.NextDue(), reconciler_.NextDue(), evictor_.NextDue(), demands_.NextDue(),
        shielder_.NextDue(), overbooking_.NextDue(), diagnostics_.NextDue()}) {
    due = Earliest(due, it);
  }
  return due;
}

void Reservations::Step(Time now, Decisions& decisions) {
  const auto is_due = [&](const auto& part) { return part.NextDue().value_or(Time::max()) <= now; };
  if (!departures_.empty()) {
    const auto& [noticed, pod] = departures_.front();
    if (now <= noticed + kDepartureMemory) HoldRoomOf(pod, now, decisions);
    departures_.pop_front();
  } else if (is_due(guard_)) {
    guard_.Step(now);
  } else if (is_due(reconciler_)) {
    reconciler_.Step(now, decisions);
  } else if (is_due(evictor_)) {
    evictor_.Step(now, decisions);
  } else if (is_due(demands_)) {
    demands_.Step(now);
  } else if (is_due(shielder_)) {
    shielder_.Step(now, decisions);
  } else if (is_due(overbooking_)) {
    overbooking_.Step(reconciler_.profile(), now, decisions);
  } else {
    diagnostics_.Step(now, decisions);
  }
}

// The hold takes effect at once, since the pod may be gone before its Reservation is stored.
void Reservations::HoldRoomOf(const PodPtr& pod, Time now, Decisions& decisions) {
  const Result<ReservationPtr> hold = HoldForReplacement(cluster_, *pod, now);
  if (!hold) {
    decisions.emplace_back(ReportNoHold{pod, hold.error().message});
  } else if (*hold) {
    reconciler_.Set(*hold);
    decisions.emplace_back(StartHold{pod, *hold});
  }
}

}  // namespace berth::scheduler
