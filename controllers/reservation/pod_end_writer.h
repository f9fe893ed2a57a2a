#pragma once

#include "journal/sink.h"
#include "kube/runtime/manager.h"
#include "scheduler/driver/driver.h"
#include "scheduler/reservations/decisions.h"

namespace berth::reservation {

// Carries out what the calendar wants done to pods. The engine asks again for whatever fails.
class PodEndWriter {
 public:
  // Registers with `driver`, and must outlive the manager's Run.
  PodEndWriter(kube::Manager& manager, scheduler::Driver& driver, journal::Sink& sink);

 private:
  kube::Task<> Evict(scheduler::EvictPod eviction);
  kube::Task<> Annotate(scheduler::AnnotateEnd annotation);
  void Warn(const scheduler::WarnOfEviction& warning);
  void Tell(const api::Pod& pod, std::string reason, std::string note);

  kube::Manager& manager_;
  journal::Sink& journal_;
};

}  // namespace berth::reservation
