#pragma once

#include "base/check.h"
#include "scheduler/devices/shield_claims.h"
#include "scheduler/framework/decision.h"
#include "scheduler/framework/extender.h"
#include "scheduler/gangs/gangs.h"
#include "scheduler/reservations/decisions.h"

namespace berth::scheduler {

// Calls `visit` with a decision of the framework or of a built-in component.
void VisitBuiltIn(const Decision& decision, auto visit) {
  const bool is_known =
      decision
          .Visit<Bind, AskExtenders, PatchObjects, Preempt, ReportUnscheduled, StoreReservation,
                 StartHold, ReportNoHold, CreateShieldPod, FindShieldPod, DeleteShieldPod, EvictPod,
                 WarnOfEviction, AnnotateEnd, StartGathering, DeleteReservation,
                 devices::CreateShieldClaim, devices::DeleteShieldClaim, devices::ListHeldDevices>(
              visit);
  Check(is_known, "every decision has a handler");
}

}  // namespace berth::scheduler
