#include "scheduler/engine.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "scheduler/reservations/succession.h"

namespace berth::scheduler {
namespace {

// Enough to keep the API server busy, and few enough that an urgent pod doesn't queue behind them.
constexpr size_t kMostUnansweredBinds = 128;

// Heartbeats and other status updates must wake nothing.
bool SchedulesAlike(const api::Node& a, const api::Node& b) {
  return a.unschedulable == b.unschedulable && a.taints == b.taints &&
         a.allocatable == b.allocatable && a.meta.labels == b.meta.labels &&
         a.meta.annotations == b.meta.annotations;
}

bool SchedulesAlike(const api::Pod& a, const api::Pod& b) {
  return a.spec == b.spec && a.meta.labels == b.meta.labels &&
         a.meta.annotations == b.meta.annotations && a.meta.controller == b.meta.controller;
}

std::optional<SlotKey> ClaimedSlot(const api::Pod& pod) {
  const std::optional<api::Claim> claim = api::Claim::Of(pod.meta.annotations);
  if (!claim) return std::nullopt;
  return SlotKey{claim->reservation_uid, claim->slot, pod.meta.ns, pod.node_name()};
}

bool CountsAlike(const Resident& a, const Resident& b) {
  return a.node == b.node && a.amounts == b.amounts &&
         (a.slot && b.slot ? *a.slot == *b.slot : a.slot == b.slot) &&
         a.pod->meta.labels == b.pod->meta.labels &&
         a.pod->meta.deleted.has_value() == b.pod->meta.deleted.has_value();
}

}  // namespace

Engine::Engine(ProfilePtr built_in, Queue::Backoff backoff)
    : queue_(backoff),
      keeper_(cluster_, {.on_review =
                             [this](const Hold& hold) {
                               shielder_.OnReview(hold);
                               advisor_.Touch(hold.meta().ns);
                             },
                         .evict = [this](Preempt victims,
                                         Time now) { placer_.Evict(std::move(victims), now); }}),
      binder_(cluster_),
      placer_(cluster_, queue_, binder_, decisions_),
      built_in_(std::move(built_in)) {
  Apply(built_in_, Time());
}

void Engine::UseShields(std::string ns, bool enabled) {
  cover_namespace_ = std::move(ns);
  cluster_.covers.enabled = enabled;
}

void Engine::Apply(const std::shared_ptr<const api::Cover>& cover) {
  shielder_.Set(*cover);
  if (cover->role == api::Cover::Role::kMarker) guard_.OnMarker(cover->node);
  if (cover->finished) binder_.Recheck();
  if (cover->finished || cover->meta.deleted) OnCoverLost(*cover);
}

void Engine::Remove(const api::Cover& cover) {
  shielder_.Remove(cover);
  if (cover.role == api::Cover::Role::kMarker) guard_.OnMarker(cover.node);
  binder_.Recheck();
  OnCoverLost(cover);
}

void Engine::OnCoverLost(const api::Cover& cover) {
  const std::optional<NodeIndex> node = cluster_.nodes().Find(cover.node);
  if (node && cover.role == api::Cover::Role::kShield) keeper_.Suspect(*node);
}

void Engine::CoverRaised(const api::Cover& cover, const Result<std::string>& uid, Time now) {
  shielder_.OnRaised(cover, uid, now);
  if (!uid) binder_.Recheck();
  advisor_.Touch(cover.reservation.substr(0, cover.reservation.find('/')));
}

void Engine::CoverMissing(const api::Cover& cover) {
  shielder_.OnMissing(cover);
  binder_.Recheck();
}

void Engine::Apply(NodePtr node) {
  const std::optional<NodeIndex> row = cluster_.nodes().Find(node->meta.name);
  const api::Node* known = row ? cluster_.nodes().At(*row) : nullptr;
  const bool fits_alike = known != nullptr && SchedulesAlike(*known, *node);
  if (fits_alike && known->images == node->images) return;
  const NodeIndex index = cluster_.ledger.SetNode(std::move(node));
  if (!fits_alike) cluster_.changes.push_back({Change::Kind::kNodeChanged, index});
  PassOnChanges();
}

void Engine::Remove(const api::Node& node) {
  const std::optional<NodeIndex> row = cluster_.nodes().Find(node.meta.name);
  if (!row) return;
  cluster_.ledger.RemoveNode(node.meta.name);
  guard_.OnNodeGone(node.meta.name);
  cluster_.changes.push_back({Change::Kind::kNodeRemoved, *row});
  binder_.Recheck();
  PassOnChanges();
}

void Engine::Apply(PodPtr pod, Time now) {
  const bool is_cover =
      pod->meta.ns == cover_namespace_ && pod->meta.labels.contains(api::Cover::kShieldLabel);
  if (is_cover || pod->finished || (pod->node_name().empty() && pod->meta.deleted)) {
    Remove(*pod);
    return;
  }
  cluster_.roster.Set(pod);
  OnPodsChanged(pod->meta.ns);
  if (pod->node_name().empty()) {
    ApplyPending(pod, now);
  } else {
    ApplyBound(pod, now);
  }
  PassOnChanges();
}

void Engine::ApplyBound(const PodPtr& pod, Time now) {
  const bool bound_by_us = binder_.IsAssumed(pod->meta.uid);
  binder_.OnBound(*pod);
  const Resident* known = cluster_.ledger.FindPod(pod->meta.uid);
  const Resident before = known != nullptr ? *known : Resident();
  const Resident& after = cluster_.ledger.SetPod(pod, pod->node_name(), ClaimedSlot(*pod));
  guard_.OnBound(after, before.pod, now);
  if (!before.pod || !CountsAlike(before, after)) {
    if (before.slot) keeper_.OnClaimChanged(*before.slot);
    if (after.slot) keeper_.OnClaimChanged(*after.slot);
    keeper_.Suspect(after.node);
    if (before.pod) cluster_.changes.push_back({Change::Kind::kRoomFreed, before.node, before.pod});
    cluster_.changes.push_back({Change::Kind::kPodPlaced, after.node, pod});
  }
  if (before.pod && before.pod->started != pod->started) keeper_.Suspect(after.node);
  if (after.slot && pod->preempted && !(before.pod && before.pod->preempted)) {
    keeper_.OnPreempted(*after.slot, now);
  }
  if (bound_by_us || !before.pod) keeper_.OnBound(after, bound_by_us);
  if (pod->meta.deleted && !(before.pod && before.pod->meta.deleted)) {
    departures_.push_back({now, pod});
    while (departures_.front().noticed + kDepartureMemory < now) departures_.pop_front();
  }
  ForgetPending(*pod);
}

void Engine::ApplyPending(const PodPtr& pod, Time now) {
  const PodPtr before = std::exchange(pending_[pod->meta.uid], pod);
  QueuedPod* queued = queue_.Find(pod->meta.uid);
  keeper_.OnPending(pod);

  // Other schedulers' and leaders' nominations are respected. Ours are ahead of the pod's status.
  const bool tried_here = queued != nullptr && queued->attempt.number > 0;
  if (!tried_here && pod->nominated_node != (before ? before->nominated_node : "")) {
    placer_.Denominate(pod->meta.uid);
    if (!pod->nominated_node.empty()) cluster_.nominations.Set({pod, pod->nominated_node});
    if (const auto node = cluster_.nodes().Find(pod->nominated_node)) keeper_.Suspect(*node);
  }

  if (queued != nullptr && SchedulesAlike(*before, *pod)) {
    queued->pod = pod;
  } else if (const ProfilePtr* profile = api::Find(profiles_, pod->spec.scheduler_name)) {
    queue_.Add(pod, *profile, cluster_.ledger.Measure(pod->spec), now);
  }
}

void Engine::Remove(const api::Pod& pod) {
  if (!pod.node_name().empty()) binder_.OnBound(pod);
  binder_.OnGone(pod.meta.uid);
  guard_.OnGone(pod);
  const Resident* resident = cluster_.ledger.FindPod(pod.meta.uid);
  if (resident != nullptr && !binder_.IsAssumed(pod.meta.uid)) {
    const std::shared_ptr<const SlotKey> slot = resident->slot;
    cluster_.changes.push_back({Change::Kind::kRoomFreed, resident->node, resident->pod});
    keeper_.OnGone(resident->pod);
    cluster_.ledger.RemovePod(pod.meta.uid);
    if (slot) keeper_.OnClaimChanged(*slot);
  }
  cluster_.roster.Remove(pod.meta);
  OnPodsChanged(pod.meta.ns);
  ForgetPending(pod);
  PassOnChanges();
}

void Engine::ForgetPending(const api::Pod& pod) {
  queue_.Remove(pod.meta.uid);
  placer_.Denominate(pod.meta.uid);
  if (const auto was = pending_.extract(pod.meta.uid)) keeper_.OnNoLongerPending(*was.mapped());
}

void Engine::OnPodsChanged(const std::string& ns) {
  advisor_.Touch(ns);
  keeper_.OnQuotaUseChanged(ns);
}

void Engine::Apply(ReservationPtr reservation) {
  guard_.OnStored(*reservation);
  keeper_.Set(std::move(reservation));
  binder_.Recheck();
  PassOnChanges();
}

void Engine::Remove(const api::Reservation& reservation) {
  keeper_.Remove(reservation.meta);
  binder_.Recheck();
  PassOnChanges();
}

void Engine::Apply(ProfilePtr profile, Time now) {
  if (profile->name == built_in_->name) keeper_.SetProfile(profile);
  profiles_[profile->name] = profile;
  cluster_.scheduler_names.insert(profile->name);
  Requeue(profile->name, now);
}

void Engine::RemoveProfile(const std::string& name, Time now) {
  if (name == built_in_->name) {
    Apply(built_in_, now);
  } else if (profiles_.erase(name) != 0) {
    cluster_.scheduler_names.erase(name);
    Requeue(name, now);
  }
}

void Engine::Requeue(const std::string& scheduler_name, Time now) {
  advisor_.TouchAll();
  const ProfilePtr* profile = api::Find(profiles_, scheduler_name);
  for (const auto& [uid, pod] : pending_) {
    if (pod->spec.scheduler_name != scheduler_name) continue;
    if (profile != nullptr) {
      queue_.Add(pod, *profile, cluster_.ledger.Measure(pod->spec), now);
    } else if (!binder_.IsAssumed(uid)) {
      queue_.Remove(uid);
    }
  }
}

void Engine::BindSucceeded(const std::string& pod_uid) {
  binder_.Succeeded(pod_uid);
  PassOnChanges();
}

void Engine::BindFailed(const std::string& pod_uid, const std::string& why, Time now) {
  binder_.Failed(pod_uid);
  TurnBack(pod_uid, "SchedulerError", "binding rejected: " + why, now);
  PassOnChanges();
}

void Engine::Abandon(const std::string& pod_uid, std::string why, Time now) {
  if (binder_.IsAssumed(pod_uid) && !binder_.Withdraw(pod_uid)) return;
  TurnBack(pod_uid, "SchedulerError", std::move(why), now);
  PassOnChanges();
}

std::optional<Time> Engine::NextDue() const {
  if (!decisions_.empty() || !departures_.empty()) return Time();
  std::optional<Time> due = MayTakePod() ? queue_.NextDue() : std::nullopt;
  for (const auto other : {keeper_.NextDue(), shielder_.NextDue(), advisor_.NextDue(),
                           guard_.NextDue(), binder_.NextDue()}) {
    due = Earliest(due, other);
  }
  return due;
}

Decisions Engine::Step(Time now) {
  cluster_.ledger.TrimCaches();
  const auto is_due = [&](const auto& part) { return part.NextDue().value_or(Time::max()) <= now; };
  if (!departures_.empty()) {
    const auto& [noticed, pod] = departures_.front();
    if (now <= noticed + kDepartureMemory) HoldRoomOf(pod, now);
    departures_.pop_front();
  } else if (is_due(guard_)) {
    guard_.Step(now);
  } else if (is_due(keeper_)) {
    keeper_.Step(now, decisions_);
    binder_.Recheck();
  } else if (is_due(shielder_)) {
    shielder_.Step(now, decisions_);
    binder_.Recheck();
  } else if (is_due(advisor_)) {
    advisor_.Step(now, decisions_);
  } else {
    if (QueuedPod* queued = MayTakePod() ? queue_.Take(now) : nullptr) placer_.Place(*queued, now);
    for (Binder::Failure& failure : binder_.Step(now, decisions_)) {
      TurnBack(failure.pod_uid, "Unschedulable", std::move(failure.message), now);
    }
  }
  PassOnChanges();
  return std::exchange(decisions_, {});
}

// The hold takes effect at once, since the pod may be gone before its Reservation is stored.
void Engine::HoldRoomOf(const PodPtr& pod, Time now) {
  const Result<ReservationPtr> hold = HoldForReplacement(cluster_, *pod, now);
  if (!hold) {
    decisions_.emplace_back(ReportNoHold{pod, hold.error().message});
  } else if (*hold) {
    keeper_.Set(*hold);
    decisions_.emplace_back(StartHold{pod, *hold});
  }
}

std::optional<api::Reservation::Status> Engine::StartStatusWrite(const api::ObjectMeta& reservation,
                                                                 Time now) {
  Hold* hold = FindHold(cluster_, reservation.ns, reservation.uid);
  if (hold == nullptr || keeper_.AwaitsReview(*hold)) return std::nullopt;
  return hold->StartWrite(cluster_.covers.ExposureOf(*hold), now);
}

api::Ruling Engine::Judge(const api::GuardReview& review, Time now) {
  api::Ruling ruling = std::visit([&](const auto& it) { return guard_.Judge(it, now); }, review);
  PassOnChanges();
  return ruling;
}

Result<Evaluation> Engine::Evaluate(const api::Pod& pod) {
  const ProfilePtr* profile = api::Find(profiles_, pod.spec.scheduler_name);
  if (profile == nullptr) return Fail("no profile is named {}", pod.spec.scheduler_name);
  const Amounts amounts = cluster_.ledger.Measure(pod.spec);
  Cycle cycle(cluster_, **profile, pod, amounts);
  if (const std::optional<Refusal> refusal = cycle.PreFilter())
    return Fail("{}", refusal->rejections);
  Sieve sieve(cluster_.nodes());
  cycle.Filter(sieve);
  const std::vector<NodeIndex> feasible = sieve.Survivors();
  Evaluation evaluation{.rejections = sieve.reasons()};
  for (const NodeIndex node : feasible) evaluation.feasible.push_back(cluster_.nodes().Name(node));
  if (!feasible.empty()) evaluation.scores = cycle.Score(feasible);
  return evaluation;
}

void Engine::TurnBack(const std::string& pod_uid, std::string_view reason, std::string message,
                      Time now) {
  placer_.TurnBack(pod_uid, reason, std::move(message), now);
  const QueuedPod* queued = queue_.Find(pod_uid);
  if (queued != nullptr && !profiles_.contains(queued->profile->name)) queue_.Remove(pod_uid);
}

void Engine::OnLookupChanged(const api::Kind& kind, const api::ObjectMeta& object, bool same_spec) {
  if (KindList<api::Namespace, api::PriorityClass, api::ReservationPolicy>::Has(kind)) {
    keeper_.OnTermsChanged();
    if (kind.name != api::Namespace::kKind.name) advisor_.TouchAll();
  } else if (KindList<api::Deployment, api::ReplicaSet, api::StatefulSet, api::Job>::Has(kind)) {
    if (!same_spec) keeper_.OnWorkloadChanged(object.ns);
  } else if (kind.name == api::ResourceQuota::kKind.name && !same_spec) {
    keeper_.OnQuotaChanged(object.ns);
  }
  cluster_.changes.push_back({.kind = Change::Kind::kLookupChanged, .lookup = kind.name});
  binder_.Recheck();
  PassOnChanges();
}

void Engine::PassOnChanges() {
  for (const SlotKey& slot : binder_.TakeTouchedSlots()) {
    keeper_.OnClaimChanged(slot);
    if (const auto node = cluster_.nodes().Find(slot.node)) shielder_.OnNodeChanged(*node);
  }
  for (const Change& change : std::exchange(cluster_.changes, {})) {
    keeper_.OnChange(change);
    if (change.kind != Change::Kind::kLookupChanged) shielder_.OnNodeChanged(change.node);
    queue_.WakeIf([&](const QueuedPod& queued) {
      if (change.pod && change.pod->meta.uid == queued.pod->meta.uid) return false;
      const Cycle cycle(cluster_, *queued.profile, *queued.pod, queued.amounts);
      return std::ranges::any_of(queued.rejectors, [&](const Profile::Entry& plugin) {
        return plugin->MayHelp(cycle, change);
      });
    });
  }
}

bool Engine::MayTakePod() const { return binder_.unanswered() < kMostUnansweredBinds; }

}  // namespace berth::scheduler
