#include "controllers/offer/journal_entries.h"

namespace berth::offer {
namespace {

std::string SummaryOf(const api::Offer::Spec& spec) {
  const api::ResourceList& prices = spec.terms.prices;
  return fmt::format("Cluster {} offers {} {}", spec.cluster_id,
                     api::FormatResourceList(spec.capacity),
                     prices.empty() ? "for free" : "at " + api::FormatResourceList(prices));
}

// The condition, if its status or reason is new.
const api::Condition* ChangedCondition(const api::Offer& old, const api::Offer& now,
                                       std::string_view type) {
  const api::Condition* was = api::FindCondition(old.status.conditions, type);
  const api::Condition* is = api::FindCondition(now.status.conditions, type);
  if (was == nullptr || is == nullptr) return is;
  return was->status != is->status || was->reason != is->reason ? is : nullptr;
}

}  // namespace

void RecordInJournal(const api::Offer* old, const api::Offer* now, journal::Sink& sink) {
  const api::Offer& offer = now != nullptr ? *now : *old;
  const auto record = [&](std::string_view event, std::string message) {
    sink.Record({.kind = std::string(offer.kind().name),
                 .ns = offer.meta.ns,
                 .name = offer.meta.name,
                 .uid = offer.meta.uid,
                 .event = std::string(event),
                 .node = offer.status.node,
                 .message = std::move(message)});
  };
  if (now == nullptr) return record("Deleted", "");
  if (old == nullptr) return record("Offered", SummaryOf(offer.spec));
  if (old->spec.terms.prices != offer.spec.terms.prices) record("Repriced", SummaryOf(offer.spec));

  const api::Offer::Phase phase = offer.status.phase;
  if (const api::Condition* acceptance = ChangedCondition(*old, offer, "Accepted")) {
    const std::string_view name = api::Offer::kPhaseNames.at(static_cast<size_t>(phase));
    record(name.empty() ? "Undecided" : name, acceptance->message);
  }
  const api::Condition* ready = ChangedCondition(*old, offer, "Ready");
  if (ready != nullptr && phase == api::Offer::Phase::kAccepted) {
    record(ready->IsTrue() ? "Ready" : "NotReady", ready->message);
  }
}

}  // namespace berth::offer
