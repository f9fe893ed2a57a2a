#pragma once

#include <set>
#include <string>

#include "api/codec/reservation.h"
#include "controllers/reservation/gang_hold_writer.h"
#include "controllers/reservation/gauges.h"
#include "controllers/reservation/pod_end_writer.h"
#include "controllers/reservation/shield_claim_writer.h"
#include "controllers/reservation/shield_pod_writer.h"
#include "journal/sink.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"

namespace berth::reservation {

// Gives Reservations to the engine, which places their slots, and is the one writer of their
// status. A write carries all that changed since the last, so claims are stored in batches.
// It creates holds on delete and those for gangs, and deletes them when they are over.
class ReservationController {
 public:
  // Registers with `manager` and `driver`, and must outlive the manager's Run.
  ReservationController(kube::Manager& manager, scheduler::Driver& driver, journal::Sink& sink,
                        const ShieldOptions& shields);

 private:
  void Store(const scheduler::StoreReservation& store);
  kube::Task<Result<kube::Requeue>> Reconcile(std::string key);
  kube::Task<> CreateHold(scheduler::StartHold hold);
  void ReportNoHold(const scheduler::ReportNoHold& report);

  kube::Manager& manager_;
  scheduler::Engine& engine_;
  journal::Sink& journal_;
  ShieldPodWriter shield_pods_;
  ShieldClaimWriter shield_claims_;
  PodEndWriter pod_ends_;
  GangHoldWriter gang_holds_;
  kube::Informer<api::Reservation>& reservations_;
  std::set<std::string> replaced_;  // Keys of those that the watch has yet to show as written.
  Gauges gauges_;
  kube::Controller controller_;
};

}  // namespace berth::reservation
