#include "controllers/offer/status.h"

#include <algorithm>

#include "base/text.h"

namespace berth::offer {
namespace {

// Well within what the CRDs allow, however many errors a spec has.
constexpr size_t kLongestMessage = 4096;

api::Condition AcceptedCondition(const Acceptance& acceptance) {
  const bool undecided = acceptance.phase == api::Offer::Phase::kUndecided;
  const char* decided = acceptance.accepted() ? "True" : "False";
  return {"Accepted", undecided ? "Unknown" : decided, acceptance.reason, acceptance.message};
}

api::Condition ReadyCondition(const api::Offer& offer, const Acceptance& acceptance,
                              const std::optional<VirtualNode>& node,
                              const std::optional<PeerHealth>& health) {
  if (!acceptance.accepted()) return {"Ready", "False", acceptance.reason, acceptance.message};
  const auto not_ready = [&](const char* reason, const char* predicate) {
    const std::string name = api::VirtualNodeName(offer.spec.cluster_id);
    return api::Condition{"Ready", "False", reason, fmt::format("Node {} {}", name, predicate)};
  };
  if (!node && !health) return not_ready(kConnecting, "is created once the peer answers");
  if (!node && !health->ready) return {"Ready", "False", health->reason, health->message};
  if (!node) return not_ready("NodeMissing", "does not exist yet");
  if (node->offer_uid().empty()) {
    return not_ready("NodeNameTaken", "exists, and Berth did not create it");
  }
  if (node->offer_uid() != offer.meta.uid || node->DrainStarted()) {
    return not_ready("NodeDraining", "is being drained, and will then be created anew");
  }
  const api::Condition* ready = api::FindCondition(node->status.conditions, "Ready");
  if (ready == nullptr || ready->reason.empty()) return not_ready(kConnecting, "has no status");
  return {"Ready", ready->status, ready->reason, ready->message};
}

void SetObserved(api::Conditions& conditions, api::Condition condition, const api::ObjectMeta& meta,
                 Time now) {
  condition.observed_generation = meta.generation;
  condition.message.resize(Truncate(condition.message, kLongestMessage).size());
  api::SetCondition(conditions, std::move(condition), now);
}

}  // namespace

api::Offer::Status StatusOf(const api::Offer& offer, const Acceptance& acceptance,
                            const std::optional<VirtualNode>& node,
                            const std::optional<PeerHealth>& health,
                            const api::Offer::Reference& kubelet, Time now) {
  api::Offer::Status status{.phase = acceptance.phase, .conditions = offer.status.conditions};
  if (node && node->offer_uid() == offer.meta.uid) {
    status.node = node->meta.name;
    status.kubelet = kubelet;
  }
  SetObserved(status.conditions, AcceptedCondition(acceptance), offer.meta, now);
  SetObserved(status.conditions, ReadyCondition(offer, acceptance, node, health), offer.meta, now);
  return status;
}

api::OfferPolicy::Status StatusOf(const api::OfferPolicy& policy, const Acceptances& acceptances,
                                  Time now) {
  api::OfferPolicy::Status status{
      .observed_generation = policy.meta.generation,
      .accepted = std::ranges::count_if(acceptances, [](auto& it) { return it.second.accepted(); }),
      .conditions = policy.status.conditions};
  SetObserved(status.conditions,
              policy.errors.empty()
                  ? api::Condition{"Ready", "True", "InForce", "Offers are judged by this policy"}
                  : api::Condition{"Ready", "False", "Invalid", ToString(policy.errors)},
              policy.meta, now);
  return status;
}

}  // namespace berth::offer
