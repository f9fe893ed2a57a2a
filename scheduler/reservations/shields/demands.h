#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "scheduler/reservations/shields/demand.h"
#include "scheduler/reservations/shields/seating.h"

namespace berth::scheduler {

// Keeps what is asked of autoscalers up to date, and sees that nothing is asked for twice: by a
// pending shield, and by the pod that will get its room. Such a pod gets a reason that autoscalers
// ignore, and its shield appears only once the watch shows that reason.
class Demands {
 public:
  struct Hooks {
    std::function<void(std::string place)> on_changed;
    std::function<void(const std::string& pod_uid)> retry;
  };

  Demands(Cluster& cluster, Hooks hooks) : cluster_(cluster), hooks_(std::move(hooks)) {}

  void OnReview(const Hold& hold);
  void OnPodChanged(const api::Pod& pod);  // It is pending, or has stopped being so.
  void OnPendingShieldChanged(const api::ShieldPod& pending);

  std::optional<Time> NextDue() const;

  // Sees to one hold, or to one pod.
  void Step(Time now);

 private:
  struct Asker {
    std::string ns;
    std::string uid;
    std::optional<DemandOfHold> demand;  // Unset after each review.
    Seating seating;
    std::optional<Time> alarm;
  };

  void UpdateHold(const std::string& key, Time now);
  void UpdatePod(const std::string& uid, const std::string& ns);
  int64_t SlotsToSeat(const Hold& hold) const;
  void Silence(const std::set<std::string>& before, const std::set<std::string>& owners,
               const Hold* hold);
  void Publish(const std::string& place, std::optional<Demand> demand);

  Cluster& cluster_;
  Hooks hooks_;
  std::map<std::string, Asker> holds_;  // By key.
  std::set<std::string> holds_to_update_;
  std::set<std::pair<Time, std::string>> alarms_;
  std::map<std::string, std::string> pod_places_;      // By UID, of those that have a shield.
  std::map<std::string, std::string> pods_to_update_;  // Namespaces, by UID.
};

}  // namespace berth::scheduler
