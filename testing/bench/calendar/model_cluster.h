#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/engine.h"
#include "scheduler/reservations/decisions.h"

namespace berth::scheduler::bench {

// An engine with shields on, in a cluster that keeps its objects and a clock of its own. Writes
// land at once. A kubelet takes a second to start a pod, and to start or stop a shield, and a
// deleted pod uses all of its grace. Objects go by name.
class ModelCluster {
 public:
  // Sees what a watch would. It may change the cluster only through At.
  class Watcher {
   public:
    virtual ~Watcher() = default;

    // `before` is null for a new pod, and `after` for one that has gone.
    virtual void OnPod(const api::Pod* /*before*/, const api::Pod* /*after*/, Time /*now*/) {}
    virtual void OnEviction(const api::Pod& /*pod*/, const std::string& /*reason*/) {}
    virtual void OnStatus(const api::Reservation& /*reservation*/, Time /*now*/) {}
  };

  explicit ModelCluster(Time start);

  void Watch(Watcher& watcher) { watchers_.push_back(&watcher); }

  void Create(api::Node node);
  void Create(api::Pod pod);
  void Create(api::Reservation reservation);

  // These ignore a pod that has gone.
  void DeletePod(const std::string& name);
  void RemovePod(const std::string& name);  // At once, as when it finishes.

  void DeleteReservation(const std::string& name);

  const api::Pod* FindPod(const std::string& name) const;
  const api::Reservation& ReservationNamed(const std::string& name) const {
    return *reservations_.at(name);
  }
  int64_t CountShieldPods() const { return std::ssize(shield_pods_); }

  Time now() const { return now_; }
  void At(Time time, std::function<void()> action) { agenda_.emplace(time, std::move(action)); }

  // Does all that is due by then. The engine's work takes no time on this clock.
  void RunUntil(Time end);
  void RunFor(Duration time) { RunUntil(now_ + time); }

 private:
  void Carry(const Bind& bind);
  void Carry(const ReportUnscheduled& report);
  void Carry(const EvictPod& eviction);
  void Carry(const AnnotateEnd& annotation);
  void Carry(const WarnOfEviction& /*warning*/) {}
  void Carry(const StoreReservation& store);
  void Carry(const CreateShieldPod& creation);
  void Carry(const FindShieldPod& search);
  void Carry(const DeleteShieldPod& deletion);
  void Carry(const auto& /*other*/) { Die("the model has no volumes, priorities or extenders"); }

  void Edit(const std::string& pod, const std::function<void(api::Pod&)>& edit);
  void Store(api::Pod pod);
  void Store(api::Reservation reservation);
  void Store(const api::ShieldPod& shield_pod);

  Engine engine_;
  Time now_;
  std::multimap<Time, std::function<void()>> agenda_;
  std::vector<Watcher*> watchers_;
  std::unordered_map<std::string, PodPtr> pods_;
  std::unordered_map<std::string, std::shared_ptr<const api::Reservation>> reservations_;
  std::unordered_map<std::string, api::ShieldPod> shield_pods_;
  int64_t last_version_ = 0;
};

}  // namespace berth::scheduler::bench
