#pragma once

#include <functional>
#include <string>
#include <vector>

#include "api/codec/shield_pod.h"
#include "controllers/reservation/disruption_consent.h"
#include "controllers/reservation/marker_reminders.h"
#include "kube/runtime/manager.h"
#include "scheduler/driver/driver.h"
#include "scheduler/reservations/reservations.h"

namespace berth::reservation {

struct ShieldOptions {
  bool enabled = true;
  std::string image;  // Empty for that of Berth's own Deployment.
  std::vector<std::string> startup_taints;
  std::function<bool()> is_guarded;  // Whether the API server calls the guard.
};

// Makes and removes the pods that are shields and markers.
class ShieldPodWriter {
 public:
  // Registers with `manager` and `driver`, and must outlive the manager's Run.
  ShieldPodWriter(kube::Manager& manager, scheduler::Driver& driver, const ShieldOptions& options);

 private:
  kube::Task<> Raise(scheduler::CreateShieldPod raise);
  kube::Task<> Seek(scheduler::FindShieldPod seek);
  kube::Task<> Drop(scheduler::DeleteShieldPod drop);
  kube::Client::Reply Create(
      const scheduler::CreateShieldPod* raise);  // Answers as EnsureCreated does.
  kube::Task<> KeepMarkersKnown();
  codec::ShieldImage ImageFor(api::ShieldPod::Platform platform) const;  // Valid until a co_await.

  kube::Client& client_;
  const api::ServerVersion& server_version_;
  scheduler::Reservations& reservations_;
  std::string ns_;
  std::string image_;
  kube::Informer<api::ShieldPod>
      shield_pods_;  // Unlike the driver's pods, with those that have finished.
  kube::Informer<api::OwnDeployment> berth_;
  DisruptionConsent disruptions_;
  std::function<bool()> is_guarded_;
  MarkerReminders reminders_;
};

}  // namespace berth::reservation
