#include "scheduler/queue/queue.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <tuple>

namespace berth::scheduler {
namespace {

Rank RankOf(const QueuedPod& pod, Time now) {
  for (const Profile::Entry& plugin : pod.profile->At(Point::kPreEnqueue))
    now -= plugin->PreEnqueue(*pod.pod).head_start;
  return pod.profile->At(Point::kQueueSort).front()->QueueSort(*pod.pod, now);
}

}  // namespace

bool SchedulesAlike(const api::Pod& a, const api::Pod& b) {
  return a.spec == b.spec && a.meta.labels == b.meta.labels &&
         a.meta.annotations == b.meta.annotations && a.meta.controller == b.meta.controller;
}

bool Queue::Sooner::operator()(const QueuedPod* a, const QueuedPod* b) const {
  const auto order = [](const QueuedPod* it) {
    return std::tie(it->due, it->rank, it->pod->meta.created, it->pod->meta.uid);
  };
  return order(a) < order(b);
}

void Queue::Add(PodPtr pod, ProfilePtr profile, Amounts amounts, Time now) {
  const auto [entry, is_new] = pods_.try_emplace(pod->meta.uid);
  QueuedPod& queued = entry->second;
  const State before = is_new ? State::kGated : queued.state;
  Move(queued, State::kTaken);
  queued.pod = std::move(pod);
  queued.profile = std::move(profile);
  queued.amounts = std::move(amounts);
  queued.answer = {};

  bool is_gated = false;
  std::string group;
  for (const Profile::Entry& plugin : queued.profile->At(Point::kPreEnqueue)) {
    QueueEntry it = plugin->PreEnqueue(*queued.pod);
    is_gated |= it.is_gated;
    if (group.empty()) group = std::move(it.group);
  }
  if (group != queued.group) {
    LeaveGroup(queued, before);
    queued.group = std::move(group);
    if (!queued.group.empty()) groups_[queued.group].members[queued.pod->meta.uid] = &queued;
  }
  if (before == State::kTaken) return;

  if (before == State::kGated) {
    queued.attempt.first_queued = now;
    queued.rank = RankOf(queued, now);
  }
  Move(queued, is_gated ? State::kGated : State::kActive);
}

void Queue::Remove(const std::string& uid) {
  const auto found = pods_.find(uid);
  if (found == pods_.end()) return;
  const State was = found->second.state;
  Move(found->second, State::kTaken);
  LeaveGroup(found->second, was);
  pods_.erase(found);
}

// The others may have been following it, and now wait for something else.
void Queue::LeaveGroup(QueuedPod& pod, State was) {
  if (pod.group.empty()) return;
  Group& group = groups_.at(pod.group);
  group.members.erase(pod.pod->meta.uid);
  if (group.members.empty()) return (void)groups_.erase(pod.group);
  if (was == State::kTaken && group.followers == 0) return;
  for (QueuedPod* other : group.members | std::views::values) {
    if (other->state == State::kParked || other->state == State::kFollowing) return Wake(*other);
  }
}

QueuedPod* Queue::Take(Time now) {
  for (const State state : {State::kBackoff, State::kDelayed, State::kParked}) {
    Line& line = In(state);
    while (!line.empty() && (*line.begin())->due <= now) Move(**line.begin(), State::kActive);
  }
  const Line& line = In(State::kActive).empty() ? In(State::kBackoff) : In(State::kActive);
  if (line.empty()) return nullptr;
  QueuedPod* pod = *line.begin();
  Take(*pod, now);
  return pod;
}

void Queue::Take(QueuedPod& pod, Time now) {
  Move(pod, State::kTaken);
  ++pod.attempt.number;
  pod.attempt.started = now;
  pod.pause = {};
}

std::vector<QueuedPod*> Queue::Waiting(const std::string& group) const {
  std::vector<QueuedPod*> pods;
  for (QueuedPod* it : groups_.at(group).members | std::views::values) {
    if (it->state != State::kGated && it->state != State::kTaken) pods.push_back(it);
  }
  return pods;
}

void Queue::Park(QueuedPod& pod, Time now, std::optional<Duration> at_most) {
  Return(pod, now);
  Move(pod, State::kParked, now + at_most.value_or(backoff_.longest_parked));
}

void Queue::Follow(QueuedPod& pod, Time now) {
  Return(pod, now);
  Move(pod, State::kFollowing);
}

void Queue::Delay(QueuedPod& pod, Time now, std::optional<Time> until) {
  Return(pod, now);
  Move(pod, State::kDelayed, until.value_or(pod.backoff_ends));
}

void Queue::Resume(QueuedPod& pod, State active_or_in_line) {
  --pod.attempt.number;
  Move(pod, active_or_in_line);
}

bool Queue::CallFromLine(const std::function<bool(const api::Pod&)>& may_ask) {
  const Line& line = In(State::kInLine);
  const auto first =
      std::ranges::find_if(line, [&](const QueuedPod* it) { return may_ask(*it->pod); });
  if (first == line.end()) return false;
  Move(**first, State::kActive);
  return true;
}

void Queue::Wake(const std::string& uid) {
  QueuedPod* pod = Find(uid);
  if (pod != nullptr && (pod->state == State::kParked || pod->state == State::kFollowing))
    Wake(*pod);
}

void Queue::Wake(QueuedPod& pod) {
  if (pod.pause > Duration()) return Move(pod, State::kDelayed, pod.attempt.started + pod.pause);
  Move(pod, State::kBackoff, pod.backoff_ends);
}

void Queue::WakeParked(const Hints& hints) {
  std::vector<QueuedPod*> helped;
  for (const auto& [plugin, pods] : parked_by_rejector_) {
    if (!hints.may_help_any(*plugin)) continue;
    for (QueuedPod* pod : pods) {
      if (hints.may_help(*plugin, *pod)) helped.push_back(pod);
    }
  }
  for (QueuedPod* pod : helped) {
    if (pod->state == State::kParked) Wake(*pod);
  }
}

void Queue::WakeFollowers(const Hints& hints) {
  Line& line = In(State::kFollowing);
  for (auto next = line.begin(); next != line.end();) {
    QueuedPod& pod = **next++;
    const auto helps = [&](const Profile::Entry& it) {
      return hints.may_help_any(*it.plugin) && hints.may_help(*it.plugin, pod);
    };
    if (std::ranges::any_of(pod.rejectors, helps)) Wake(pod);
  }
}

void Queue::WakeFollowers(const std::string& group) {
  if (groups_.at(group).followers == 0) return;
  for (QueuedPod* it : groups_.at(group).members | std::views::values) {
    if (it->state == State::kFollowing) Move(*it, State::kBackoff, it->backoff_ends);
  }
}

void Queue::Expedite(const std::string& uid) {
  QueuedPod* pod = Find(uid);
  if (pod == nullptr || pod->state == State::kGated || pod->state == State::kTaken) return;
  Move(*pod, State::kTaken);
  pod->rank.negated_priority = std::numeric_limits<int64_t>::min();
  Move(*pod, State::kActive);
}

std::optional<Time> Queue::NextDue() const {
  if (!In(State::kActive).empty() || !In(State::kBackoff).empty()) return Time();
  std::optional<Time> next;
  for (const State state : {State::kDelayed, State::kParked}) {
    if (!In(state).empty()) next = Earliest(next, (*In(state).begin())->due);
  }
  return next;
}

void Queue::Move(QueuedPod& pod, State state, Time due) {
  if (pod.state != State::kTaken) In(pod.state).erase(&pod);
  if (pod.state == State::kFollowing) --groups_.at(pod.group).followers;
  if (state == State::kFollowing) ++groups_.at(pod.group).followers;
  if (pod.state == State::kParked) {
    for (auto& pods : parked_by_rejector_ | std::views::values) pods.erase(&pod);
    std::erase_if(parked_by_rejector_, [](const auto& it) { return it.second.empty(); });
  }
  if (state == State::kParked) {
    for (const Profile::Entry& it : pod.rejectors)
      parked_by_rejector_[it.plugin.get()].insert(&pod);
  }
  pod.state = state;
  pod.due = due;
  if (state != State::kTaken) In(state).insert(&pod);
}

void Queue::Return(QueuedPod& pod, Time now) {
  Move(pod, State::kTaken);  // Its rank orders the line that it may stand in.
  pod.answer = {};
  pod.awaits_answer = false;
  Duration backoff = backoff_.initial;
  for (int i = 1; i < pod.attempt.number && backoff < backoff_.max; ++i) backoff *= 2;
  pod.backoff_ends = now + std::min(backoff, backoff_.max);
  pod.rank = RankOf(pod, now);
}

}  // namespace berth::scheduler
