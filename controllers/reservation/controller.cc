#include "controllers/reservation/controller.h"

#include "controllers/reservation/chronicle.h"
#include "controllers/reservation/news.h"
#include "scheduler/write_rules.h"

namespace berth::reservation {

ReservationController::ReservationController(kube::Manager& manager, scheduler::Engine& engine,
                                             kube::Signal& fed, journal::Sink& sink)
    : manager_(manager),
      engine_(engine),
      reservations_(manager.Shared<api::Reservation>()),
      gauges_(manager.metrics()),
      controller_(manager.loop(), manager.metrics(), "reservation", 8,
                  [this](std::string key) { return Reconcile(std::move(key)); }) {
  reservations_.OnChange([this, &engine, &fed, &sink](const auto& old, const auto& now) {
    if (old) gauges_.Count(*old, -1);
    if (now) gauges_.Count(*now, +1);
    Chronicle(old.get(), now.get(), sink);
    now ? engine.Apply(now) : engine.Remove(*old);
    fed.Notify();
  });
  manager.WhileLeading(controller_.Run());
}

kube::Task<Result<kube::Requeue>> ReservationController::Reconcile(std::string key) {
  const scheduler::ReservationPtr reservation = reservations_.Find(key);
  if (!reservation) co_return kube::kDone;
  const api::ObjectMeta& meta = reservation->meta;
  if (scheduler::IsDueForDeletion(*reservation)) {
    const Result<std::string> deleted = co_await manager_.client().Delete(
        {api::Reservation::kKind, meta}, kube::DeleteOnly(meta.uid));
    if (!deleted && scheduler::IsSetback(deleted.error())) co_return Fail(deleted.error());
    co_return kube::kDone;
  }
  const std::optional<api::Reservation::Status> status = engine_.StartStatusWrite(meta, Now());
  if (!status) co_return kube::kDone;

  // Pods wait for this write to be bound, so it is as urgent as their Bindings.
  const Result<std::string> reply = co_await manager_.client().Update(
      {api::Reservation::kKind, meta, "status"}, codec::EncodeStatusUpdate(meta, *status),
      kube::Priority::kBind);
  // After a conflict the watch brings the newer object, and the engine asks again.
  if (!reply && !scheduler::IsSetback(reply.error())) co_return kube::kDone;
  if (!reply) co_return Fail(reply.error());

  for (kube::Event& event : NewsOf(reservation->status, *status)) {
    manager_.events().Record(api::Reservation::kKind, meta, std::move(event));
  }
  co_return kube::kDone;
}

}  // namespace berth::reservation
