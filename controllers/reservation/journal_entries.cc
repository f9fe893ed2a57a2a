#include "controllers/reservation/journal_entries.h"

#include "controllers/reservation/events.h"
#include "controllers/reservation/gauges.h"

namespace berth::reservation {
namespace {

journal::Levels LevelsOf(const api::Reservation& reservation) {
  const auto [held, idle] = HoldingOf(reservation.status);
  journal::Levels levels;
  for (const auto& [resource, amount] : held) {
    levels.push_back({.ns = reservation.meta.ns,
                      .reservation = reservation.meta.name,
                      .resource = resource,
                      .held = amount,
                      .claimed = amount - idle[resource]});
  }
  return levels;
}

std::string WishOf(const api::Reservation::Spec& spec) {
  return fmt::format(
      "Asks for {} slot{}{}{}{}", spec.count, spec.count == 1 ? "" : "s",
      spec.size.empty() ? "" : " of " + spec.size.ToString(),
      spec.like ? fmt::format(" like {} {}", spec.like->workload.kind, spec.like->workload.name)
                : "",
      spec.replaces ? ", in place of pod " + spec.replaces->name : "");
}

std::string WorkloadServedBy(const api::Reservation::Spec& spec) {
  if (!spec.replaces || !spec.replaces->workload) return "";
  return spec.replaces->workload->kind + "/" + spec.replaces->workload->name;
}

}  // namespace

void RecordInJournal(const api::Reservation* old, const api::Reservation* now,
                     journal::Sink& sink) {
  const api::ObjectMeta& meta = (now != nullptr ? now : old)->meta;
  const auto record = [&](std::string event, std::string message) {
    sink.Record({.kind = std::string(api::Reservation::kKind.name),
                 .ns = meta.ns,
                 .name = meta.name,
                 .uid = meta.uid,
                 .event = std::move(event),
                 .message = std::move(message),
                 .controller = WorkloadServedBy(now != nullptr ? now->spec : old->spec)});
  };
  sink.Meter(meta.uid, now != nullptr ? LevelsOf(*now) : journal::Levels());
  if (now == nullptr) return record("Deleted", "");
  if (old == nullptr) return record("Created", WishOf(now->spec));
  if (old->spec != now->spec) record("Edited", WishOf(now->spec));
  if (old->status == now->status) return;
  for (kube::Event& event : EventsOf(old->status, now->status)) {
    record(std::move(event.reason), std::move(event.note));
  }
}

}  // namespace berth::reservation
