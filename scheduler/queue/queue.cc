#include "scheduler/queue/queue.h"

#include <algorithm>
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
  if (before == State::kTaken) return;

  if (before == State::kGated) {
    queued.attempt.first_queued = now;
    queued.rank = RankOf(queued, now);
  }
  const bool admitted = std::ranges::all_of(
      queued.profile->At(Point::kPreEnqueue),
      [&](const auto& plugin) { return !plugin->PreEnqueue(*queued.pod).is_gated; });
  Move(queued, admitted ? State::kActive : State::kGated);
}

void Queue::Remove(const std::string& uid) {
  const auto found = pods_.find(uid);
  if (found == pods_.end()) return;
  Move(found->second, State::kTaken);
  pods_.erase(found);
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
}

std::vector<QueuedPod*> Queue::Waiting(const std::function<bool(const api::Pod&)>& wanted) {
  std::vector<QueuedPod*> pods;
  for (const State state :
       {State::kActive, State::kBackoff, State::kDelayed, State::kParked, State::kInLine}) {
    std::ranges::copy_if(In(state), std::back_inserter(pods),
                         [&](const QueuedPod* it) { return wanted(*it->pod); });
  }
  return pods;
}

void Queue::Park(QueuedPod& pod, Time now, bool briefly) {
  Return(pod, now);
  Move(pod, State::kParked, now + (briefly ? backoff_.max : backoff_.longest_parked));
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
  if (pod != nullptr && pod->state == State::kParked)
    Move(*pod, State::kBackoff, pod->backoff_ends);
}

void Queue::WakeIf(const std::function<bool(const QueuedPod&)>& may_fit_now) {
  Line& parked = In(State::kParked);
  for (auto next = parked.begin(); next != parked.end();) {
    QueuedPod& pod = **next++;
    if (may_fit_now(pod)) Move(pod, State::kBackoff, pod.backoff_ends);
  }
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
