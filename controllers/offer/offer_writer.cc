#include "controllers/offer/offer_writer.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "api/codec/offer.h"
#include "api/codec/offer_policy.h"
#include "base/text.h"
#include "controllers/offer/virtual_node.h"
#include "kube/client/api.h"

namespace berth::offer {
namespace {

constexpr std::string_view kNodeFinalizer = "berth.dev/virtual-node";

bool StoresConditions(codec::Value offer) {
  return static_cast<bool>(offer["status"]["conditions"]);
}

void AnnounceChanges(kube::EventRecorder& events, const api::Offer& offer,
                     const api::Offer::Status& status) {
  for (const api::Condition& condition : status.conditions) {
    const bool is_acceptance = condition.type == "Accepted";
    // Unless the offer is accepted, Ready only repeats the acceptance.
    if (!is_acceptance && status.phase != api::Offer::Phase::kAccepted) continue;
    const api::Condition* old = api::FindCondition(offer.status.conditions, condition.type);
    if (old != nullptr && old->reason == condition.reason) continue;

    const bool is_warning = condition.status == "False" && condition.reason != kConnecting;
    events.Record(offer.kind(), offer.meta,
                  {.type = is_warning ? kube::Event::Type::kWarning : kube::Event::Type::kNormal,
                   .reason = condition.reason,
                   .action = is_acceptance ? "Judging" : "Probing",
                   .note = condition.message});
    spdlog::info("{} {}: {}: {}", offer.kind().name, offer.meta.Key(), condition.reason,
                 Printable(condition.message));
  }
}

}  // namespace

bool HasNodeFinalizer(const api::Offer& offer) {
  return std::ranges::find(offer.meta.finalizers, kNodeFinalizer) != offer.meta.finalizers.end();
}

api::Offer OfferWriter::Recall(api::Offer offer) const {
  const api::Conditions* dropped = api::Find(dropped_, offer.meta.uid);
  if (dropped != nullptr && offer.status.conditions.empty()) offer.status.conditions = *dropped;
  return offer;
}

kube::Task<Result<>> OfferWriter::Write(const api::Offer* offer, api::Offer::Status status) {
  kube::Client& client = manager_.client();
  const bool needs_finalizer = status.phase == api::Offer::Phase::kAccepted || !status.node.empty();
  const bool status_is_current = status == offer->status;

  // The finalizer comes first and goes last, but a deletion waits for no status.
  const bool finalizer_is_due =
      needs_finalizer ? !offer->meta.deleted : status_is_current || offer->meta.deleted;
  if (finalizer_is_due && HasNodeFinalizer(*offer) != needs_finalizer) {
    co_return kube::DoneOrStale(
        co_await client.SetFinalizer(offer->kind(), offer->meta, kNodeFinalizer, needs_finalizer));
  }
  if (status_is_current) co_return Result<>();

  const Result<std::string> reply = co_await client.Update(
      {offer->kind(), offer->meta, "status"}, codec::EncodeStatusUpdate(offer->meta, status));
  if (!reply) co_return kube::DoneOrStale(reply);
  AnnounceChanges(manager_.events(), *offer, status);
  const bool stored = kube::Decoded(reply, &StoresConditions).value_or(false);
  if (!stored) dropped_[offer->meta.uid] = std::move(status.conditions);
  co_return Result<>();
}

kube::Task<Result<>> WritePolicyStatus(kube::Client* client, const api::OfferPolicy* policy,
                                       api::OfferPolicy::Status status) {
  if (status == policy->status) co_return Result<>();
  co_return kube::DoneOrStale(
      co_await kube::Api<api::OfferPolicy>(*client).UpdateStatus(policy->meta, status));
}

}  // namespace berth::offer
