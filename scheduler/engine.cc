#include "scheduler/engine.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace berth::scheduler {
namespace {

// Enough to keep the API server busy, and few enough that an urgent pod doesn't queue behind them.
constexpr size_t kMostUnansweredBinds = 128;

// Heartbeats and other status updates must wake nothing.
bool SchedulesAlike(const api::Node& a, const api::Node& b) {
  return a.unschedulable == b.unschedulable && a.taints == b.taints &&
         a.allocatable == b.allocatable && a.meta.labels == b.meta.labels &&
         api::NodeBandwidth(a.meta) == api::NodeBandwidth(b.meta);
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
      keeper_(cluster_, [this](const std::string& uid) { return pending_.contains(uid); }),
      binder_(cluster_),
      placer_(cluster_, queue_, binder_, decisions_),
      built_in_(std::move(built_in)) {
  Apply(built_in_, Time());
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
  cluster_.changes.push_back({Change::Kind::kNodeRemoved, *row});
  binder_.Recheck();
  PassOnChanges();
}

void Engine::Apply(PodPtr pod, Time now) {
  if (pod->finished || (pod->node_name().empty() && pod->meta.deleted)) {
    Remove(*pod);
    return;
  }
  if (pod->node_name().empty()) {
    ApplyPending(pod, now);
  } else {
    ApplyBound(pod);
  }
  PassOnChanges();
}

void Engine::ApplyBound(const PodPtr& pod) {
  binder_.OnBound(*pod);
  const Resident* known = cluster_.ledger.FindPod(pod->meta.uid);
  const Resident before = known != nullptr ? *known : Resident();
  const Resident& after = cluster_.ledger.SetPod(pod, pod->node_name(), ClaimedSlot(*pod));
  if (!before.pod || !CountsAlike(before, after)) {
    if (before.slot) keeper_.OnClaimChanged(*before.slot);
    if (after.slot) keeper_.OnClaimChanged(*after.slot);
    keeper_.Suspect(after.node);
    if (before.pod) cluster_.changes.push_back({Change::Kind::kRoomFreed, before.node, before.pod});
    cluster_.changes.push_back({Change::Kind::kPodPlaced, after.node, pod});
  }
  ForgetPending(pod->meta);
}

void Engine::ApplyPending(const PodPtr& pod, Time now) {
  const PodPtr before = std::exchange(pending_[pod->meta.uid], pod);
  QueuedPod* queued = queue_.Find(pod->meta.uid);

  // Other schedulers' and leaders' nominations are respected. Ours are ahead of the pod's status.
  const bool tried_here = queued != nullptr && queued->attempt.number > 0;
  if (!tried_here && pod->nominated_node != (before ? before->nominated_node : "")) {
    placer_.Denominate(pod->meta.uid);
    if (!pod->nominated_node.empty()) cluster_.nominations.Set({pod, pod->nominated_node});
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
  const Resident* resident = cluster_.ledger.FindPod(pod.meta.uid);
  if (resident != nullptr && !binder_.IsAssumed(pod.meta.uid)) {
    const std::shared_ptr<const SlotKey> slot = resident->slot;
    cluster_.changes.push_back({Change::Kind::kRoomFreed, resident->node, resident->pod});
    cluster_.ledger.RemovePod(pod.meta.uid);
    if (slot) keeper_.OnClaimChanged(*slot);
  }
  ForgetPending(pod.meta);
  PassOnChanges();
}

void Engine::ForgetPending(const api::ObjectMeta& pod) {
  queue_.Remove(pod.uid);
  placer_.Denominate(pod.uid);
  pending_.erase(pod.uid);
  keeper_.OnNoLongerPending(pod.uid);
}

void Engine::Apply(ReservationPtr reservation) {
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
  Requeue(profile->name, now);
}

void Engine::RemoveProfile(const std::string& name, Time now) {
  if (name == built_in_->name) {
    Apply(built_in_, now);
  } else if (profiles_.erase(name) != 0) {
    Requeue(name, now);
  }
}

void Engine::Requeue(const std::string& scheduler_name, Time now) {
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
  if (!decisions_.empty()) return Time();
  return Earliest(Earliest(keeper_.NextDue(), binder_.NextDue()),
                  MayTakePod() ? queue_.NextDue() : std::nullopt);
}

Decisions Engine::Step(Time now) {
  cluster_.ledger.TrimCaches();
  if (const std::optional<Time> due = keeper_.NextDue(); due && *due <= now) {
    keeper_.Step(now, decisions_);
    binder_.Recheck();
  } else {
    if (QueuedPod* queued = MayTakePod() ? queue_.Take(now) : nullptr) placer_.Place(*queued, now);
    for (Binder::Failure& failure : binder_.Step(now, decisions_)) {
      TurnBack(failure.pod_uid, "Unschedulable", std::move(failure.message), now);
    }
  }
  PassOnChanges();
  return std::exchange(decisions_, {});
}

std::optional<api::Reservation::Status> Engine::StartStatusWrite(const api::ObjectMeta& reservation,
                                                                 Time now) {
  return keeper_.StartStatusWrite(reservation, now);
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

void Engine::OnLookupChanged(const api::Kind& kind) {
  cluster_.changes.push_back({.kind = Change::Kind::kLookupChanged, .lookup = kind.name});
  binder_.Recheck();
  PassOnChanges();
}

void Engine::PassOnChanges() {
  for (const SlotKey& slot : binder_.TakeTouchedSlots()) keeper_.OnClaimChanged(slot);
  for (const Change& change : std::exchange(cluster_.changes, {})) {
    keeper_.OnChange(change);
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
