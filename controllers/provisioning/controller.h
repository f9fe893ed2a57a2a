#pragma once

#include <map>
#include <set>
#include <string>

#include "api/codec/provisioning_request.h"
#include "api/codec/reservation.h"
#include "api/codec/workload.h"
#include "controllers/provisioning/members.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"

namespace berth::provisioning {

// Serves the ProvisioningRequests of Berth's class: makes and deletes their Reservations, and
// writes their conditions.
class ProvisioningController {
 public:
  // Registers with `manager`, and must outlive its Run.
  explicit ProvisioningController(kube::Manager& manager);

 private:
  using RequestPtr = kube::Informer<api::ProvisioningRequest>::Ptr;
  using ReservationPtr = kube::Informer<api::Reservation>::Ptr;

  void OnReservation(const ReservationPtr& old, const ReservationPtr& now);
  std::vector<const api::Reservation*> MadeFor(const std::string& key) const;
  Templates TemplatesIn(const std::string& ns) const;
  kube::Task<Result<kube::Requeue>> Reconcile(std::string key);
  kube::Task<Result<>> Create(api::Reservation member);
  kube::Task<Result<>> Delete(api::ObjectMeta reservation);
  kube::Task<Result<>> Report(RequestPtr request, api::Conditions conditions);

  kube::Manager& manager_;
  kube::Informer<api::ProvisioningRequest>& requests_;
  kube::Informer<api::Reservation>& reservations_;
  kube::Informer<api::PodTemplate>& templates_;
  kube::Informer<codec::LimitRange>& limit_ranges_;
  kube::Informer<codec::RuntimeClass>& runtime_classes_;
  std::map<std::string, std::set<std::string>> made_;  // Keys of Reservations, by RequestKeyOf.
  std::set<std::string> awaiting_templates_;           // Keys of requests.
  kube::Controller controller_;
};

}  // namespace berth::provisioning
