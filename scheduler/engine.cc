#include "scheduler/engine.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

namespace berth::scheduler {
namespace {

// Enough to keep the API server busy, and few enough that an urgent pod doesn't queue behind them.
constexpr size_t kMostUnansweredBinds = 128;

// Heartbeats and other status updates must wake nothing.
bool FitsAlike(const api::Node& a, const api::Node& b) {
  return a.unschedulable == b.unschedulable && a.taints == b.taints &&
         a.allocatable == b.allocatable && a.meta.labels == b.meta.labels &&
         a.meta.annotations == b.meta.annotations && a.features == b.features;
}

bool CountsAlike(const Resident& a, const Resident& b) {
  return a.node == b.node && a.amounts == b.amounts &&
         (a.slot && b.slot ? *a.slot == *b.slot : a.slot == b.slot) &&
         a.pod->meta.labels == b.pod->meta.labels &&
         a.pod->meta.deleted.has_value() == b.pod->meta.deleted.has_value();
}

}  // namespace

Engine::Engine(const Registry& plugins, ProfilePtr built_in, Queue::Backoff backoff)
    : queue_(backoff), built_in_(std::move(built_in)) {
  for (const PluginType& type : plugins.types()) {
    if (type.component != nullptr) components_.push_back(type.component(*this));
  }
  Apply(built_in_, Time());
}

void Engine::Apply(NodePtr node) {
  for (const auto& component : components_) component->Amend(node);
  const std::optional<NodeIndex> row = cluster_.nodes().Find(node->meta.name);
  const api::Node* known = row ? cluster_.nodes().At(*row) : nullptr;
  const bool fits_alike = known != nullptr && FitsAlike(*known, *node);
  if (fits_alike && known->images == node->images) return;
  const NodeIndex index = cluster_.ledger.SetNode(std::move(node));
  if (!fits_alike) cluster_.changes.push_back({Change::Kind::kNodeChanged, index});
  Publish();
}

void Engine::Remove(const api::Node& node) {
  const std::optional<NodeIndex> row = cluster_.nodes().Find(node.meta.name);
  if (!row) return;
  cluster_.ledger.RemoveNode(node.meta.name);
  cluster_.changes.push_back({Change::Kind::kNodeRemoved, *row});
  Publish();
}

void Engine::Apply(PodPtr pod, Time now) {
  const auto hides_it = [&](const auto& component) { return component->Hides(*pod); };
  if (pod->finished || (pod->node_name.empty() && pod->meta.deleted) ||
      std::ranges::any_of(components_, hides_it)) {
    Remove(*pod);
    return;
  }
  latest_ = now;
  for (const auto& component : components_) component->Amend(pod);
  cluster_.roster.Set(pod);
  if (pod->node_name.empty()) {
    ApplyPending(pod, now);
  } else {
    ApplyBound(pod, now);
  }
  PassOnChanges();
}

void Engine::ApplyBound(const PodPtr& pod, Time now) {
  const bool was_assumed = binder_.IsAssumed(pod->meta.uid);
  binder_.OnBound(*pod);
  std::optional<SlotKey> slot;
  for (const auto& component : components_) {
    if (!slot) slot = component->SlotOf(*pod);
  }
  const Resident* known = cluster_.ledger.FindPod(pod->meta.uid);
  const Resident before = known != nullptr ? *known : Resident();
  const Resident& after = cluster_.ledger.SetPod(pod, pod->node_name, slot);
  const BoundPod bound{before, after, was_assumed, before.pod && CountsAlike(before, after)};
  for (const auto& component : components_) component->OnBound(bound, now);
  if (!bound.counts_alike) {
    if (before.pod) cluster_.changes.push_back({Change::Kind::kRoomFreed, before.node, before.pod});
    cluster_.changes.push_back({Change::Kind::kPodPlaced, after.node, pod});
  }
  ForgetPending(*pod);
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
  for (const auto& component : components_) component->OnPending(pod);
  if (binder_.IsAssumed(pod->meta.uid)) binder_.Recheck();

  if (queued != nullptr && SchedulesAlike(*before, *pod)) {
    queued->pod = pod;
  } else if (const ProfilePtr* profile = api::Find(profiles_, pod->spec->scheduler_name)) {
    queue_.Add(pod, *profile, cluster_.ledger.Measure(*pod->spec), now);
  }
}

void Engine::Remove(const api::Pod& pod) {
  if (!pod.node_name.empty()) binder_.OnBound(pod);
  binder_.OnGone(pod.meta.uid);
  const Resident* resident =
      binder_.IsAssumed(pod.meta.uid) ? nullptr : cluster_.ledger.FindPod(pod.meta.uid);
  for (const auto& component : components_) component->OnGone(pod, resident);
  if (resident != nullptr) {
    cluster_.changes.push_back({Change::Kind::kRoomFreed, resident->node, resident->pod});
    cluster_.ledger.RemovePod(pod.meta.uid);
  }
  cluster_.roster.Remove(pod.meta);  // Components count it until here, so OnGone only takes note.
  ForgetPending(pod);
  PassOnChanges();
}

void Engine::ForgetPending(const api::Pod& pod) {
  queue_.Remove(pod.meta.uid);
  placer_.Denominate(pod.meta.uid);
  const auto was = pending_.extract(pod.meta.uid);
  if (!was) return;
  for (const auto& component : components_) component->OnNoLongerPending(*was.mapped());
}

void Engine::Store(const AnyObject& object, bool exists) {
  bool is_taken = false;
  for (const auto& component : components_) is_taken |= component->Take(object, exists);
  if (is_taken) return PassOnChanges();
  const bool has_new_spec = object.StoreIn(cluster_.catalog, exists);
  for (const auto& component : components_) component->OnCataloged(object, has_new_spec);
  cluster_.changes.push_back({.kind = Change::Kind::kLookupChanged, .lookup = object.kind.name});
  Publish();
}

void Engine::Apply(ProfilePtr profile, Time now) {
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
  const ProfilePtr* profile = api::Find(profiles_, scheduler_name);
  for (const auto& component : components_) {
    component->OnProfile(scheduler_name, profile != nullptr ? *profile : nullptr);
  }
  for (const auto& [uid, pod] : pending_) {
    if (pod->spec->scheduler_name != scheduler_name) continue;
    if (profile != nullptr) {
      queue_.Add(pod, *profile, cluster_.ledger.Measure(*pod->spec), now);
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

void Engine::Answer(const AskExtenders& ask, const ExtenderAnswers& answers, Time now) {
  extender_line_.Answer(ask, answers);
  for (size_t i = 0; i < answers.size(); ++i) {
    if (!answers[i]) Abandon(ask.questions[i].pod->meta.uid, answers[i].error().message, now);
  }
}

void Engine::Abandon(const std::string& pod_uid, std::string why, Time now) {
  if (binder_.IsAssumed(pod_uid) && !binder_.Withdraw(pod_uid)) return;
  TurnBack(pod_uid, "SchedulerError", std::move(why), now);
  PassOnChanges();
}

std::optional<Time> Engine::NextDue() const {
  if (!decisions_.empty() || extender_line_.MayMove()) return Time();
  std::optional<Time> due = binder_.NextDue();
  if (MayTakePod()) due = Earliest(due, queue_.NextDue());
  for (const auto& component : components_) due = Earliest(due, component->NextDue());
  return due;
}

Decisions Engine::Step(Time now) {
  latest_ = now;
  cluster_.ledger.TrimCaches();
  const auto due = std::ranges::find_if(
      components_, [&](const auto& it) { return it->NextDue().value_or(Time::max()) <= now; });
  if (due != components_.end()) {
    (*due)->Step(now, decisions_);
    binder_.Recheck();
  } else {
    extender_line_.Move();
    if (QueuedPod* queued = MayTakePod() ? queue_.Take(now) : nullptr) placer_.Place(*queued, now);
    for (Binder::Failure& failure : binder_.Step(now, decisions_)) {
      TurnBack(failure.pod_uid, "Unschedulable", std::move(failure.message), now);
    }
  }
  PassOnChanges();
  return std::exchange(decisions_, {});
}

void Engine::TurnBack(const std::string& pod_uid, std::string_view reason, std::string message,
                      Time now) {
  placer_.TurnBack(pod_uid, reason, std::move(message), now);
  const QueuedPod* queued = queue_.Find(pod_uid);
  if (queued != nullptr && !profiles_.contains(queued->profile->name)) queue_.Remove(pod_uid);
}

void Engine::Retry(const std::string& pod_uid) { queue_.Wake(pod_uid); }

void Engine::Publish() {
  binder_.Recheck();
  PassOnChanges();
}

void Engine::PassOnChanges() {
  std::set<std::pair<Change::Kind, NodeIndex>> heard;
  for (const Change& change : std::exchange(cluster_.changes, {})) {
    binder_.RecheckPermits();
    for (const auto& component : components_) component->OnChange(change);
    // Each of a node's slots may tell the same news.
    if (!change.pod && change.lookup.empty() && !heard.emplace(change.kind, change.node).second)
      continue;
    const Queue::Hints hints{
        .may_help_any = [&](const Plugin& plugin) { return plugin.Heeds(cluster_, change); },
        .may_help =
            [&](const Plugin& plugin, const QueuedPod& it) {
              return plugin.QueueingHint(Cycle(cluster_, *it.profile, *it.pod, it.amounts),
                                         change) &&
                     !(change.pod && change.pod->meta.uid == it.pod->meta.uid);
            }};
    queue_.WakeParked(hints);
    // Pods come and go too often to ask every member of a group.
    if (change.kind != Change::Kind::kPodPlaced && change.kind != Change::Kind::kRoomFreed)
      queue_.WakeFollowers(hints);
  }
}

bool Engine::MayTakePod() const { return binder_.unanswered() < kMostUnansweredBinds; }

}  // namespace berth::scheduler
