#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/framework/component.h"
#include "scheduler/reservations/alarms.h"
#include "scheduler/reservations/calendar/calendar.h"

namespace berth::scheduler {

// Has pods gone when the calendar counts on that: at their ends, and when borrowed room is needed.
// It needs no answers, but asks again until the watch shows what it asked for.
class Evictor {
 public:
  explicit Evictor(ComponentHost& host) : host_(host), cluster_(host.cluster()) {}

  void OnAssumed(const Resident& pod) { Plan(pod); }
  void OnNoLongerAssumed(const Assignment& assignment);
  void OnBound(const Resident& pod) { Plan(pod); }
  void OnGone(const api::Pod& pod);
  void OnReview(const Hold& hold);
  void OnNodeChanged(NodeIndex node);  // Or its pods, its slots or its bookings.

  // Waits until the borrowers in the pod's room have gone.
  Status PreBind(const Resident& pod, Time assumed) const;

  // What the other pods take that wait so on the pod's node. They are not in its way yet.
  Amounts WaitingBeside(const Resident& pod) const;

  std::optional<Time> NextDue() const { return Earliest(pods_.NextDue(), nodes_.NextDue()); }
  void Step(Time now, Decisions& decisions);

 private:
  // When it last asked for each thing.
  struct Asked {
    std::optional<Time> annotation;
    std::optional<Time> eviction;
    std::optional<Time> warning;  // The end that it warned of.
  };

  struct Duties {
    std::optional<Time> annotate;
    std::optional<Time> warn;
    std::optional<Time> evict;
  };

  Duties DutiesTo(const Resident& pod) const;
  void StopWaiting(const std::string& node, const std::string& pod_uid) const;
  void Plan(const Resident& pod);
  void SeeTo(const Resident& pod, Time now, Decisions& decisions);
  void RecallOn(const std::string& node, Time now, Decisions& decisions);
  void Evict(const PodPtr& pod, std::string reason, std::string why, Time now,
             Decisions& decisions);

  ComponentHost& host_;
  Cluster& cluster_;
  Alarms<std::string> pods_;  // By UID.
  Alarms<std::string> nodes_;
  std::unordered_map<std::string, Asked> asked_;
  mutable std::map<std::string, std::set<std::string>>
      waiting_;  // By node: whom PreBind has stopped.
};

}  // namespace berth::scheduler
