#pragma once

#include <string>

#include "api/codec/reservation.h"
#include "controllers/reservation/gauges.h"
#include "journal/sink.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"
#include "scheduler/engine.h"

namespace berth::reservation {

// Gives Reservations to the engine, which places their slots, and is the one writer of their
// status. A write carries all that changed since the last, so claims are stored in batches.
// It deletes the holds on delete that are over.
class ReservationController {
 public:
  // Registers with `manager`, and must outlive its Run.
  ReservationController(kube::Manager& manager, scheduler::Engine& engine, kube::Signal& fed,
                        journal::Sink& sink);

  void Store(const std::string& key) { controller_.Enqueue(key); }

 private:
  kube::Task<Result<kube::Requeue>> Reconcile(std::string key);

  kube::Manager& manager_;
  scheduler::Engine& engine_;
  kube::Informer<api::Reservation>& reservations_;
  Gauges gauges_;
  kube::Controller controller_;
};

}  // namespace berth::reservation
