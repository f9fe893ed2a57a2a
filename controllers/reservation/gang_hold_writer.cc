#include "controllers/reservation/gang_hold_writer.h"

#include <spdlog/spdlog.h>

#include "api/codec/reservation.h"
#include "controllers/reservation/ensure_created.h"
#include "kube/runtime/backoff.h"
#include "scheduler/write_rules.h"

namespace berth::reservation {

GangHoldWriter::GangHoldWriter(kube::Manager& manager, scheduler::Driver& driver)
    : manager_(manager) {
  driver.Handle(this, &GangHoldWriter::Create);
  driver.Handle(this, &GangHoldWriter::Delete);
}

kube::Task<> GangHoldWriter::Create(scheduler::StartGathering gathering) {
  kube::Event event{.reason = "Gathering",
                    .action = "Holding",
                    .note = "Room for the pod's gang is gathered by the Reservations of group " +
                            gathering.group[0].spec.group->name};
  for (const api::Reservation& it : gathering.group) {
    const Result<std::string> outcome =
        co_await EnsureCreated(&manager_.client(), {api::Reservation::kKind, it.meta.ns},
                               codec::EncodeNew(it), kube::Priority::kBind);
    if (outcome) continue;
    event.type = kube::Event::Type::kWarning;
    event.reason = "NotGathering";
    event.note = "No room is gathered for the pod's gang: " + outcome.error().message;
    break;
  }
  manager_.events().Record(api::Pod::kKind, gathering.pod->meta, std::move(event));
}

kube::Task<> GangHoldWriter::Delete(scheduler::DeleteReservation deletion) {
  constexpr kube::Backoff kRetries{std::chrono::seconds(1), std::chrono::minutes(1)};
  const api::ObjectMeta& meta = deletion.reservation;
  for (int failures = 1;; ++failures) {
    const Result<std::string> reply = co_await manager_.client().Delete(
        {api::Reservation::kKind, meta}, kube::DeleteOnly(meta.uid));
    if (reply || !scheduler::IsSetback(reply.error())) co_return;
    spdlog::warn("deleting Reservation {}: {}", meta.Key(), reply.error().message);
    co_await kube::Sleep(kRetries.After(failures));
  }
}

}  // namespace berth::reservation
