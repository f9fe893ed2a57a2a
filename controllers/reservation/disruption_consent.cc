#include "controllers/reservation/disruption_consent.h"

#include <algorithm>

#include "api/codec/node.h"

namespace berth::reservation {
namespace {

bool IsBeingReplaced(const std::shared_ptr<const api::Node>& node) {
  return node && std::ranges::count(node->taints, api::kDisruptedTaint, &api::Taint::key) != 0;
}

}  // namespace

DisruptionConsent::DisruptionConsent(kube::Manager& manager,
                                     kube::Informer<api::ShieldPod>& shield_pods)
    : client_(manager.client()),
      shield_pods_(shield_pods),
      nodes_(manager.Shared<api::Node>()),
      claims_(client_),
      controller_(manager.loop(), manager.metrics(), "shield-disruption", 2,
                  [this](std::string key) { return Reconcile(std::move(key)); }) {
  claims_.OnChange([this](const auto& old, const auto& now) {
    if (old && old->has_drifted) drifted_.erase(old->node);
    if (now && now->has_drifted) drifted_.insert(now->node);
    if ((old && old->has_drifted) || (now && now->has_drifted))
      EnqueueShieldsOn((now ? now : old)->node);
  });
  nodes_.OnChange([this](const auto& old, const auto& now) {
    if (now && IsBeingReplaced(old) != IsBeingReplaced(now)) EnqueueShieldsOn(now->meta.name);
  });
  shield_pods_.OnChange([this](const auto& /*old*/, const auto& now) {
    if (now && now->blocks_disruption != ShouldBlock(*now)) controller_.Enqueue(now->meta.Key());
  });
  // Not one of the manager's caches, as Berth must lead even while they can't be listed.
  manager.WhileLeading(claims_.Run());
  manager.WhileLeading(controller_.Run());
}

bool DisruptionConsent::ShouldBlock(const api::ShieldPod& shield) const {
  return shield.role != api::ShieldPod::Role::kShield ||
         !(drifted_.contains(shield.node) || IsBeingReplaced(nodes_.Find(shield.node)));
}

void DisruptionConsent::EnqueueShieldsOn(const std::string& node) {
  for (const auto& [key, shield] : shield_pods_.objects()) {
    if (shield->node == node) controller_.Enqueue(key);
  }
}

kube::Task<Result<kube::Requeue>> DisruptionConsent::Reconcile(std::string key) {
  const auto shield = shield_pods_.Find(key);
  if (!shield || shield->meta.deleted || shield->blocks_disruption == ShouldBlock(*shield))
    co_return kube::kDone;
  if (!shield->blocks_disruption && !claims_.Synced()) co_return Now() + std::chrono::seconds(5);
  const Result<std::string> reply = co_await client_.Patch(
      {api::ShieldPod::kKind, shield->meta}, kube::PatchType::kMerge,
      codec::EncodeDisruptionPatch(shield->meta, !shield->blocks_disruption));
  if (!reply && !kube::IsStale(reply.error())) co_return Fail(reply.error());
  co_return kube::kDone;
}

}  // namespace berth::reservation
