#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "cli/model/simulation_input.h"
#include "cli/output/progress.h"
#include "scheduler/engine.h"
#include "scheduler/reservations/decisions.h"

namespace berth::cli {

// The scheduler's own engine on a SimulationInput, where all that it asks for happens at once.
//
// The stock scheduler's pods get kube-scheduler's default plugins, unless a profile has its name.
class Simulation {
 public:
  enum class Evictions {
    kFinish,  // Victims, and pods that were terminating, are gone.
    kIgnore,  // The cluster stays as it is.
  };

  enum class Holds {
    kAsBerthKeepsThem,
    kAsShieldsStand,  // All that is left of them while Berth is down. Nobody can claim one.
  };

  // What became of a pod that was to be scheduled, or was evicted.
  struct Fate {
    std::string node;
    std::string reservation;  // The name of the one whose slot it took.
    std::string why_pending;
    std::string evicted_for;  // "pod NAMESPACE/NAME", "Reservation NAMESPACE/NAME" or "its end"
    std::string lender;       // NAMESPACE/NAME
    std::optional<Time> ends_at;
  };

  // Places the Reservations' slots. Pending pods only count where they are nominated.
  Simulation(const SimulationInput& input, Evictions evictions,
             Holds holds = Holds::kAsBerthKeepsThem, OnProgress on_progress = {});

  // Schedules these pending pods together.
  void Schedule(const std::vector<scheduler::PodPtr>& pods);

  // Skips to a later time, with every pod still running that Berth would not have evicted by then.
  void AdvanceTo(Time time);

  // As the engine sees it: its requests count what its ResourceClaims take.
  api::Pod WithItsDevices(const api::Pod& pod);

  // Whether Berth itself, as far as the SimulationInput tells, serves this schedulerName.
  bool Serves(const std::string& scheduler_name) const;
  // The rules for pods with this schedulerName: kube-scheduler's, if Berth has none.
  const scheduler::Profile& RulesOf(const std::string& scheduler_name) const;

  scheduler::Engine& engine() { return engine_; }
  const scheduler::Engine& engine() const { return engine_; }
  const std::unordered_map<std::string, Fate>& fates() const { return fates_; }  // By UID.
  const Snapshot::Shelf<api::Reservation>& reservations() const { return reservations_; }

 private:
  void LoadProfiles(const SimulationInput& input);
  void LoadPods(const SimulationInput& input, Holds holds);
  void RunUntil(Time end);
  void ShowProgress() const;
  std::string LenderOf(const api::Pod& pod) const;  // Empty unless it borrows.

  void Carry(const scheduler::Bind& bind);
  void Carry(const scheduler::PatchObjects& request);
  void Carry(const scheduler::Preempt& preemption);
  void Carry(const scheduler::EvictPod& eviction);
  void Carry(const scheduler::ReportUnscheduled& report);
  void Carry(const scheduler::StoreReservation& store);
  void Carry(const scheduler::StartHold& hold) { engine_.Remove(*hold.reservation); }

  Evictions evictions_;
  Time now_;
  scheduler::Engine engine_;
  std::vector<scheduler::ProfilePtr> stock_;
  Snapshot::Shelf<api::Reservation> reservations_;
  std::unordered_map<std::string, Fate> fates_;
  OnProgress on_progress_;
  size_t pods_given_ = 0;
  size_t reviews_ = 0;
};

}  // namespace berth::cli
