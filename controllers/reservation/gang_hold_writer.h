#pragma once

#include "kube/runtime/manager.h"
#include "scheduler/driver/driver.h"
#include "scheduler/gangs/gangs.h"

namespace berth::reservation {

// Creates and deletes the Reservations that gather room for gangs.
class GangHoldWriter {
 public:
  // Registers with `driver`, and must outlive the manager's Run.
  GangHoldWriter(kube::Manager& manager, scheduler::Driver& driver);

 private:
  kube::Task<> Create(scheduler::StartGathering gathering);
  kube::Task<> Delete(scheduler::DeleteReservation deletion);

  kube::Manager& manager_;
};

}  // namespace berth::reservation
