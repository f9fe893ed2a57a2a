#pragma once

#include <map>
#include <set>
#include <string>

#include "api/codec/reservation.h"
#include "api/codec/reservation_schedule.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"

namespace berth::schedule {

// Makes, changes and deletes the Reservations of ReservationSchedules.
class ScheduleController {
 public:
  // Registers with `manager`, and must outlive its Run.
  explicit ScheduleController(kube::Manager& manager);

 private:
  using SchedulePtr = kube::Informer<api::ReservationSchedule>::Ptr;
  using ReservationPtr = kube::Informer<api::Reservation>::Ptr;

  void OnReservation(const ReservationPtr& old, const ReservationPtr& now);
  std::vector<const api::Reservation*> MadeBy(const api::ObjectMeta& schedule) const;
  kube::Task<Result<kube::Requeue>> Reconcile(std::string key);
  kube::Task<Result<>> Apply(SchedulePtr schedule, api::ReservationSchedule::Window window);
  kube::Task<Result<>> Delete(api::ObjectMeta reservation);

  kube::Manager& manager_;
  kube::Informer<api::ReservationSchedule>& schedules_;
  kube::Informer<api::Reservation>& reservations_;
  std::map<std::string, std::set<std::string>> made_;  // Keys, by the UID of their schedule.
  kube::Controller controller_;
};

}  // namespace berth::schedule
