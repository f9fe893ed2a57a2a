#include "controllers/reservation/journal_entries.h"

#include "api/time.h"
#include "controllers/reservation/events.h"
#include "controllers/reservation/gauges.h"

namespace berth::reservation {
namespace {

journal::Levels LevelsOf(const api::Reservation& reservation) {
  journal::Levels levels;
  for (const auto& [resource, it] : HoldingsOf(reservation.status)) {
    if (it.held == 0 && it.lent == 0) continue;
    levels.push_back({.ns = reservation.meta.ns,
                      .reservation = reservation.meta.name,
                      .resource = resource,
                      .held = it.held,
                      .claimed = it.claimed,
                      .lent = it.lent});
  }
  return levels;
}

std::string CalendarTermsOf(const api::Reservation& reservation) {
  const api::Reservation::Spec& spec = reservation.spec;
  std::string terms;
  if (spec.start_at) terms += ", from " + api::FormatTime(*spec.start_at);
  if (const std::optional<Time> end = reservation.Expiry(); end && (spec.start_at || spec.firm)) {
    terms += ", until " + api::FormatTime(*end);
  }
  if (spec.firm) terms += ", firm";
  if (spec.at_end == api::Reservation::AtEnd::kEvict) terms += ", evicting at the end";
  if (spec.lend) terms += ", lending";
  return terms;
}

std::string WishOf(const api::Reservation& reservation) {
  const api::Reservation::Spec& spec = reservation.spec;
  return fmt::format(
      "Asks for {} slot{}{}{}{}{}", spec.count, spec.count == 1 ? "" : "s",
      spec.size.empty() ? "" : " of " + spec.size.ToString(),
      spec.like ? fmt::format(" like {} {}", spec.like->workload.kind, spec.like->workload.name)
                : "",
      spec.replaces ? ", in place of pod " + spec.replaces->name : "",
      CalendarTermsOf(reservation));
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
  if (old == nullptr) return record("Created", WishOf(*now));
  if (old->spec != now->spec) record("Edited", WishOf(*now));
  if (old->status == now->status) return;
  for (kube::Event& event : EventsOf(old->status, now->status)) {
    record(std::move(event.reason), std::move(event.note));
  }
  if (const api::Resources& lent = now->status.lent; lent != old->status.lent) {
    record("Lent", "Borrowers use " + (lent.empty() ? "nothing any more" : lent.ToString()));
  }
}

}  // namespace berth::reservation
