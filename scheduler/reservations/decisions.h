#pragma once

#include <memory>
#include <string>

#include "api/reservation.h"
#include "api/shield_pod.h"
#include "api/time.h"
#include "scheduler/ledger/resident.h"

// What Reservations want done, beside the framework's own decisions.
namespace berth::scheduler {

// Reservations::StartStatusWrite may have something new for this Reservation.
struct StoreReservation {
  std::string key;
};

// Create this Reservation for the deleted pod. If that is refused, Remove it from the engine.
struct StartHold {
  PodPtr pod;
  std::shared_ptr<const api::Reservation> reservation;
};

// Tell the user of a deleted pod that asked for a hold why there is none.
struct ReportNoHold {
  PodPtr pod;
  std::string why;
};

// Tell the pod why, and delete it with its own grace period, whatever its disruption budget.
struct EvictPod {
  PodPtr pod;
  std::string reason;
  std::string why;
};

// Tell the pod's user when that will happen.
struct WarnOfEviction {
  PodPtr pod;
  Time eviction;
  std::string why;
};

// Set the pod's api::kEndsAtKey, or empty it.
struct AnnotateEnd {
  PodPtr pod;
  std::optional<Time> end;

  api::StringMap Annotations() const {
    return {{std::string(api::kEndsAtKey), end ? api::FormatTime(*end) : ""}};
  }
};

// Create the shield pod if it is missing, and make it stand. Answer with
// Reservations::ShieldPodCreated.
struct CreateShieldPod {
  api::ShieldPod shield_pod;
  api::ShieldPod::Wants wants;
  api::ShieldPod::Platform platform;
  std::string why_pending;
};

// Ask the API server for a shield that the watch has not shown. If there is none, say so with
// Reservations::ShieldPodMissing.
struct FindShieldPod {
  api::ShieldPod shield_pod;
};

// Delete the shield pod, however many tries that takes.
struct DeleteShieldPod {
  api::ObjectMeta shield_pod;
  bool at_once = false;    // No kubelet is there to finish the deletion.
  bool is_urgent = false;  // A pod waits for its node, or its room counts twice.
};

}  // namespace berth::scheduler
