#include "controllers/reservation/controller.h"

#include "controllers/reservation/ensure_created.h"
#include "controllers/reservation/events.h"
#include "controllers/reservation/journal_entries.h"
#include "controllers/reservation/readiness_gauges.h"
#include "scheduler/driver/journal_entries.h"
#include "scheduler/framework/pacing.h"
#include "scheduler/reservations/hold_on_delete.h"
#include "scheduler/write_rules.h"

namespace berth::reservation {
namespace {

// The API server gives no new version to an update that changes nothing.
bool IsNewerThan(const std::string& reply, const api::ObjectMeta& sent) {
  codec::Document document;
  const Result<codec::Value> stored = document.Parse(reply);
  return stored && (*stored)["metadata"]["resourceVersion"].View() != sent.resource_version;
}

}  // namespace

ReservationController::ReservationController(kube::Manager& manager, scheduler::Driver& driver,
                                             journal::Sink& sink, const ShieldOptions& shields)
    : manager_(manager),
      engine_(driver.engine()),
      journal_(sink),
      shield_pods_(manager, driver, shields),
      shield_claims_(manager, driver, shields.enabled),
      pod_ends_(manager, driver, sink),
      gang_holds_(manager, driver),
      reservations_(manager.Shared<api::Reservation>()),
      gauges_(manager.metrics()),
      controller_(manager.loop(), manager.metrics(), "reservation", 8,
                  [this](std::string key) { return Reconcile(std::move(key)); }) {
  reservations_.OnChange([this](const auto& old, const auto& now) {
    if (old) replaced_.erase(old->meta.Key());
    if (old) gauges_.Count(*old, -1);
    if (now) gauges_.Count(*now, +1);
    ShowReadiness(old.get(), now.get(), manager_.metrics());
    RecordInJournal(old.get(), now.get(), journal_);
  });
  driver.Feed(reservations_);
  driver.Handle(this, &ReservationController::Store);
  driver.Handle(this, &ReservationController::CreateHold);
  driver.Handle(this, &ReservationController::ReportNoHold);
  manager.WhileLeading(controller_.Run());
}

void ReservationController::Store(const scheduler::StoreReservation& store) {
  const scheduler::ReservationPtr it = reservations_.Find(store.key);
  if (!it) return;
  controller_.EnqueueAt(store.key,
                        Now() + scheduler::PauseOfAPassOver(std::ssize(it->status.slots)));
}

kube::Task<Result<kube::Requeue>> ReservationController::Reconcile(std::string key) {
  const scheduler::ReservationPtr reservation = reservations_.Find(key);
  if (!reservation || replaced_.contains(key)) co_return kube::kDone;
  const api::ObjectMeta& meta = reservation->meta;
  if (scheduler::IsDueForDeletion(*reservation)) {
    const Result<std::string> deleted = co_await manager_.client().Delete(
        {api::Reservation::kKind, meta}, kube::DeleteOnly(meta.uid));
    if (!deleted && scheduler::IsSetback(deleted.error())) co_return Fail(deleted.error());
    co_return kube::kDone;
  }
  const std::optional<api::Reservation::Status> status =
      engine_.Get<scheduler::Reservations>().StartStatusWrite(meta, Now());
  if (!status) co_return kube::kDone;

  // Pods wait for this write to be bound, so it is as urgent as their Bindings.
  const Result<std::string> reply = co_await manager_.client().Update(
      {api::Reservation::kKind, meta, "status"}, codec::EncodeStatusUpdate(meta, *status),
      kube::Priority::kBind);
  // After a conflict the watch brings the newer object, and the engine asks again.
  if (!reply && !scheduler::IsSetback(reply.error())) co_return kube::kDone;
  if (!reply) co_return Fail(reply.error());
  // Until the watch shows this write, another could only meet a conflict.
  if (reservations_.Find(key) == reservation && IsNewerThan(*reply, meta)) replaced_.insert(key);

  for (kube::Event& event : EventsOf(reservation->status, *status)) {
    manager_.events().Record(api::Reservation::kKind, meta, std::move(event));
  }
  co_return kube::kDone;
}

kube::Task<> ReservationController::CreateHold(scheduler::StartHold hold) {
  const api::Reservation& reservation = *hold.reservation;
  const Result<std::string> outcome =
      co_await EnsureCreated(&manager_.client(), {api::Reservation::kKind, reservation.meta.ns},
                             codec::EncodeNew(reservation), kube::Priority::kBind);
  if (outcome) co_return;
  ReportNoHold({hold.pod, outcome.error().message});
  engine_.Remove(reservation);
}

void ReservationController::ReportNoHold(const scheduler::ReportNoHold& report) {
  const api::Pod& pod = *report.pod;
  journal_.Record(scheduler::EntryAbout(pod, "NotHeld", pod.node_name, report.why));
  manager_.events().Record(api::Pod::kKind, pod.meta,
                           {.type = kube::Event::Type::kWarning,
                            .reason = "NotHeld",
                            .action = "Holding",
                            .note = "The pod's room is not kept: " + report.why});
}

}  // namespace berth::reservation
