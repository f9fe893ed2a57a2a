#include "scheduler/driver/journal_entries.h"

#include "api/reservation.h"
#include "base/text.h"

namespace berth::scheduler {

journal::Entry EntryAbout(const api::Pod& pod, std::string event, std::string node,
                          std::string message) {
  const std::optional<api::OwnerReference>& controller = pod.meta.controller;
  return {.kind = std::string(api::Pod::kKind.name),
          .ns = pod.meta.ns,
          .name = pod.meta.name,
          .uid = pod.meta.uid,
          .event = std::move(event),
          .node = std::move(node),
          .message = std::move(message),
          .controller = controller ? controller->kind + "/" + controller->name : ""};
}

void RecordInJournal(const Bind& bind, journal::Sink& sink) {
  const std::string_view lender = api::Get(bind.annotations, api::kBorrowedKey);
  const std::string_view end = api::Get(bind.annotations, api::kEndsAtKey);
  std::string message = "On " + bind.node;
  if (const std::optional<api::Claim> claim = api::Claim::Of(bind.annotations)) {
    message += fmt::format(", in slot {} of Reservation {}", claim->slot, claim->reservation_name);
  } else if (!lender.empty()) {
    message += fmt::format(", borrowing from the Reservation with the UID {}", lender);
  } else if (!end.empty()) {
    message += ", backfilling room that is needed later";
  }
  if (!end.empty()) message += fmt::format(", until {}", end);
  sink.Record(EntryAbout(*bind.pod, "Placed", bind.node, std::move(message)));
}

void RecordInJournal(const Preempt& preemption, journal::Sink& sink) {
  const std::string by = fmt::format("By {}, on {}", preemption.Preemptor(), preemption.node);
  std::vector<std::string> victims;
  for (const Preempt::Victim& victim : preemption.victims) {
    if (victim.pod->preempted) continue;
    victims.push_back(victim.pod->meta.Key());
    sink.Record(EntryAbout(*victim.pod, "Preempted", preemption.node, by));
  }
  if (victims.empty()) return;
  journal::Entry entry =
      EntryAbout(*preemption.pod, "Preempting", preemption.node,
                 fmt::format("Evicts {} from {}", Join(victims, ", "), preemption.node));
  if (!preemption.on_behalf_of.empty()) entry.kind = preemption.on_behalf_of;
  sink.Record(std::move(entry));
}

void RecordInJournal(const ReportUnscheduled& report, journal::Sink& sink) {
  sink.RecordUnlessRepeated(EntryAbout(*report.pod, "Rejected", "", report.condition.message));
}

}  // namespace berth::scheduler
