#pragma once

#include <functional>
#include <string>

#include "api/codec/pod.h"
#include "journal/sink.h"
#include "kube/runtime/manager.h"
#include "scheduler/driver/cover_writer.h"
#include "scheduler/driver/pod_reporter.h"
#include "scheduler/driver/scheduler_metrics.h"
#include "scheduler/engine.h"

namespace berth::scheduler {

// Runs the engine against a live cluster. Every replica feeds it, so that a standby is ready to
// take over; only the leader steps it and carries out its decisions.
class Driver {
 public:
  // Registers with `manager`, and must outlive its Run. Whoever else feeds `engine` notifies
  // `fed` afterwards. `store_reservation` gets the key of each StoreReservation.
  Driver(kube::Manager& manager, Engine& engine, kube::Signal& fed, journal::Sink& sink,
         ShieldOptions shields, std::function<void(const std::string& key)> store_reservation);

 private:
  template <typename T>
  void Feed(kube::Informer<T>& informer);

  kube::Task<> Lead();
  kube::Task<> Decide();
  void Carry(Bind bind);
  void Carry(BindVolumes request);
  void Carry(Preempt preemption);
  void Carry(ReportUnscheduled report);
  void Carry(const StoreReservation& store) { store_reservation_(store.key); }
  void Carry(StartHold hold);
  void Carry(const ReportNoHold& report);
  void Carry(RaiseCover raise);
  void Carry(SeekCover seek);
  void Carry(DropCover drop);
  kube::Task<> SendHold(StartHold hold);
  kube::Task<> SendCover(RaiseCover raise);
  kube::Task<> LookFor(api::Cover cover);
  kube::Task<> SendBinding(Bind bind);
  kube::Task<> SendVolumes(BindVolumes request);
  kube::Task<> SendEvictions(Preempt preemption);
  void AbandonIfFailed(const api::Pod& pod, const Result<>& outcome);

  kube::Manager& manager_;
  Engine& engine_;
  kube::Signal& fed_;
  journal::Sink& journal_;
  std::function<void(const std::string&)> store_reservation_;
  kube::Informer<api::Pod> pods_;
  PodReporter reporter_;
  CoverWriter covers_;
  SchedulerMetrics metrics_;
  kube::TaskGroup tasks_;
};

}  // namespace berth::scheduler
