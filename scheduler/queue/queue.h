#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "scheduler/framework/profile.h"

namespace berth::scheduler {

// A pod that is ours to schedule.
struct QueuedPod {
  enum class State {
    kActive,     // Waits its turn.
    kBackoff,    // Failed before, but something has changed. Goes early if no pod is active.
    kDelayed,    // Met an error, and sits out its back-off in full.
    kParked,     // Fitted nowhere, and waits for a change that may help.
    kFollowing,  // The same, with its group, for which a pod like it is parked.
    kGated,      // Kept out by a PreEnqueue plugin.
    kInLine,     // Waits for an extender that is busy with another pod.
    kTaken,      // Being scheduled or bound.
  };

  PodPtr pod;
  ProfilePtr profile;
  Amounts amounts;
  Attempt attempt;  // The latest.
  std::vector<Profile::Entry> rejectors;
  ExtenderAnswer answer;  // So far in this attempt.
  bool awaits_answer = false;
  int failures_with_its_group = 0;
  Duration pause{};  // After its latest attempt, in which no change gets it another.

  // The queue's own.
  std::string group;
  State state = State::kTaken;
  Rank rank;
  Time due;
  Time backoff_ends;
};

// Whether two versions of a pod differ only in what no plugin reads.
bool SchedulesAlike(const api::Pod& a, const api::Pod& b);

// Decides which pod is tried next, and when. Pods are keyed by UID, and stay from Add to Remove.
class Queue {
 public:
  struct Backoff {
    Duration initial = std::chrono::seconds(1);
    Duration max = std::chrono::seconds(10);
    Duration longest_parked = std::chrono::minutes(5);  // A safety net under the plugins' hints.
  };

  // What the plugins that rejected a pod say of one change.
  struct Hints {
    std::function<bool(const Plugin&)> may_help_any;
    std::function<bool(const Plugin&, const QueuedPod&)> may_help;
  };

  explicit Queue(Backoff backoff) : backoff_(backoff) {}

  QueuedPod* Find(const std::string& uid) { return api::Find(pods_, uid); }
  const QueuedPod* Find(const std::string& uid) const { return api::Find(pods_, uid); }

  // Adds the pod, or replaces it and gives it a new chance. One that is taken stays taken.
  void Add(PodPtr pod, ProfilePtr profile, Amounts amounts, Time now);
  void Remove(const std::string& uid);

  // The next pod to try, now taken; null if there is none.
  QueuedPod* Take(Time now);

  // Out of turn.
  void Take(QueuedPod& pod, Time now);

  // The group's pods that are neither gated nor taken.
  std::vector<QueuedPod*> Waiting(const std::string& group) const;

  // The ways in which a taken pod's attempt ends.
  void Park(QueuedPod& pod, Time now, std::optional<Duration> at_most = {});
  void Follow(QueuedPod& pod, Time now);
  void Delay(QueuedPod& pod, Time now, std::optional<Time> until = {});  // Or for its back-off.

  // The attempt of a taken pod goes on: at its next turn, or once it is called from the line.
  void Resume(QueuedPod& pod, QueuedPod::State active_or_in_line);
  bool CallFromLine(const std::function<bool(const api::Pod&)>& may_ask);  // The first such pod.

  void Wake(const std::string& uid);  // If that pod is parked.
  void WakeParked(const Hints& hints);
  void WakeFollowers(const Hints& hints);
  void WakeFollowers(const std::string& group);  // For when they are to go one by one.
  void Expedite(const std::string& uid);

  // From when Take has something; nothing if that needs a change first.
  std::optional<Time> NextDue() const;
  Duration longest_backoff() const { return backoff_.max; }
  size_t CountIn(QueuedPod::State state) const { return In(state).size(); }

 private:
  using State = QueuedPod::State;
  struct Sooner {
    bool operator()(const QueuedPod* a, const QueuedPod* b) const;
  };
  using Line = std::set<QueuedPod*, Sooner>;

  struct Group {
    std::map<std::string, QueuedPod*> members;  // By UID.
    int64_t followers = 0;
  };

  Line& In(State state) { return lines_[static_cast<size_t>(state)]; }
  const Line& In(State state) const { return lines_[static_cast<size_t>(state)]; }
  void Move(QueuedPod& pod, State state, Time due = {});
  void Return(QueuedPod& pod, Time now);
  void Wake(QueuedPod& pod);
  void LeaveGroup(QueuedPod& pod, State was);

  Backoff backoff_;
  std::unordered_map<std::string, QueuedPod> pods_;
  std::unordered_map<std::string, Group> groups_;
  std::map<const Plugin*, std::unordered_set<QueuedPod*>> parked_by_rejector_;
  std::array<Line, 7> lines_;  // By State. Taken pods stand in none.
};

}  // namespace berth::scheduler
