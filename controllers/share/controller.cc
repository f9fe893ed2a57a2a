#include "controllers/share/controller.h"

#include <algorithm>
#include <ranges>

#include <spdlog/spdlog.h>

#include "api/offloading.h"
#include "base/text.h"
#include "controllers/share/isolation.h"
#include "controllers/share/peer_hold_ends.h"
#include "kube/client/api.h"

namespace berth::share {
namespace {

constexpr int kSharesAtOnce = 16;
constexpr std::string_view kWithdrawFinalizer = "berth.dev/withdraw-offer";

// However busy the cluster is, an offer changes no more often than this.
constexpr Duration kSettlingTime = std::chrono::seconds(1);
constexpr Duration kRetryInterval = std::chrono::seconds(5);

// An offer that can't be withdrawn in this time is left to expire.
constexpr Duration kLongestWithdrawal = std::chrono::seconds(30);

template <typename T>
std::vector<const T*> AllOf(const kube::Informer<T>& informer) {
  std::vector<const T*> all;
  for (const auto& object : informer.objects() | std::views::values) all.push_back(object.get());
  return all;
}

}  // namespace

ShareController::ShareController(kube::Manager& manager, kube::Loopback loopback)
    : manager_(manager),
      loopback_(loopback),
      shares_(manager.Shared<api::CapacityShare>()),
      reservations_(manager.Shared<api::Reservation>()),
      network_policies_(manager.Shared<api::NetworkPolicy>()),
      namespaces_(manager.Shared<api::Namespace>()),
      quotas_(manager.Shared<api::ResourceQuota>()),
      nodes_(manager.client()),
      pods_(manager.client(),
            {.fields = "spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed"}),
      work_(manager.loop(), manager.metrics(), "share", kSharesAtOnce,
            [this](std::string name) { return Reconcile(std::move(name)); }),
      peer_holds_(manager.loop(), manager.metrics(), "peer_hold", kSharesAtOnce,
                  [this](std::string key) { return EndIfOver(std::move(key)); }),
      tasks_(manager.loop()) {
  manager.WhileLeading(Lead());
}

kube::Task<> ShareController::Lead() {
  const auto review = [this](const auto& /*old*/, const auto& /*now*/) { ReviewAllSoon(); };
  nodes_.OnChange(review);
  namespaces_.OnChange(review);
  reservations_.OnChange([this](const auto& /*old*/, const auto& now) {
    if (now && now->meta.labels.contains(api::kOriginLabel)) peer_holds_.Enqueue(now->meta.Key());
    ReviewAllSoon();
  });
  quotas_.OnChange([this](const auto& old, const auto& now) {
    if (!old || !now || !old->HasSpecOf(*now)) ReviewAllSoon();
  });
  network_policies_.OnChange(review);
  pods_.OnChange([this](const auto& old, const auto& now) {
    if (!old || !now || old->spec->requests != now->spec->requests) ReviewAllSoon();
  });
  shares_.OnChange([this](const SharePtr& old, const SharePtr& now) { OnShareChange(old, now); });
  tasks_.Spawn(work_.Run());
  tasks_.Spawn(peer_holds_.Run());
  co_await tasks_.Join();
}

void ShareController::OnShareChange(const SharePtr& old, const SharePtr& now) {
  if (!std::exchange(taking_stock_, true)) {
    tasks_.Spawn(nodes_.Run());
    tasks_.Spawn(pods_.Run());
  }
  if (!now) publishers_.erase(old->meta.uid);
  const auto terms_of_holds = [](const SharePtr& it) {
    return std::tuple(it->meta.generation, it->status.verdict);
  };
  if (old && (!now || terms_of_holds(old) != terms_of_holds(now))) {
    for (const auto& [key, reservation] : reservations_.objects()) {
      if (reservation->meta.ns == old->spec.ns) peer_holds_.Enqueue(key);
    }
  }
  // Our own write of the status must not hurry the next.
  if (old && now && old->status != now->status && old->meta.generation == now->meta.generation) {
    return;
  }
  if (now) work_.Enqueue(now->meta.name);
  ReviewAllSoon();  // Shares can compete for a Reservation.
}

void ShareController::ReviewAllSoon() {
  for (const std::string& name : shares_.objects() | std::views::keys) {
    work_.EnqueueAt(name, Now() + kSettlingTime);
  }
}

Inventory ShareController::InventoryFor(const api::CapacityShare& share) const {
  const auto ns = namespaces_.Find(share.spec.ns);
  return {AllOf(nodes_),
          AllOf(pods_),
          AllOf(shares_),
          reservations_.Find(share.spec.ns + "/" + share.spec.reservation).get(),
          ns ? &ns->meta : nullptr,
          AllOf(quotas_)};
}

kube::Task<Result<kube::Requeue>> ShareController::EndIfOver(std::string reservation_key) {
  const auto reservation = reservations_.Find(reservation_key);
  const std::optional<Time> end =
      reservation ? EndOfPeerHold(*reservation, AllOf(shares_)) : std::nullopt;
  if (!end || *end > Now()) co_return end;
  spdlog::info("deleting Reservation {}: its consumer has not renewed it, or its offer has ended",
               reservation_key);
  const kube::Target target(api::Reservation::kKind, reservation->meta);
  const Result<> deleted = kube::DoneOrStale(
      co_await manager_.client().Delete(target, kube::DeleteOnly(reservation->meta.uid)));
  co_return deleted.map([] { return kube::kDone; });
}

kube::Task<Result<kube::Requeue>> ShareController::Reconcile(std::string name) {
  const SharePtr share = shares_.Find(name);
  if (!share) co_return kube::kDone;
  std::shared_ptr<Publisher>& entry = publishers_[share->meta.uid];
  if (!entry) {
    entry = std::make_shared<Publisher>(manager_.client(), manager_.options().ns, loopback_);
  }
  const std::shared_ptr<Publisher> publisher = entry;

  const bool guarded = std::ranges::count(share->meta.finalizers, kWithdrawFinalizer) != 0;
  if (share->meta.deleted && !guarded) co_return kube::kDone;
  if (share->meta.deleted) co_return co_await Withdraw(share, publisher.get());
  if (!guarded) co_return co_await SetFinalizer(share, true);
  if (!nodes_.Synced() || !pods_.Synced()) co_return Now() + kSettlingTime;
  co_await Isolate(share);
  co_return co_await Offer(share, publisher.get());
}

// A failure only keeps twins apart, so it does not hold up the offer.
kube::Task<> ShareController::Isolate(SharePtr share) {
  const std::string& ns = share->spec.ns;
  const IsolationChanges changes = PlanIsolation(ns, AllOf(pods_), AllOf(network_policies_));
  const auto note = [&](const auto& reply) {
    if (reply || kube::IsStale(reply.error())) return;
    spdlog::warn("CapacityShare {}: cannot write a NetworkPolicy in {}: {}", share->meta.name, ns,
                 reply.error().message);
    work_.EnqueueAt(share->meta.name, Now() + kRetryInterval);
  };
  kube::Api<api::NetworkPolicy> policies(manager_.client(), ns);
  for (const std::string& body : changes.create) note(co_await policies.Create(body));
  for (const std::string& name : changes.remove) note(co_await policies.Delete(name));
}

kube::Task<Result<kube::Requeue>> ShareController::Offer(SharePtr share, Publisher* publisher) {
  api::Condition ready{"Ready", "False", "Invalid", ToString(share->errors)};
  kube::Requeue again;
  if (share->errors.empty()) {
    const Draft draft = DraftOffer(*share, InventoryFor(*share));
    const Result<> published = co_await publisher->Publish(share.get(), draft.spec);
    if (published) {
      ready = draft.obstacle.value_or(
          api::Condition{"Ready", "True", "Published", "The consumer has the offer"});
      again = publisher->published()->NextDue();
    } else {
      ready = {"Ready", "False", "NotPublished", published.error().message};
      again = Now() + kRetryInterval;
    }
  }
  // Queued here rather than returned, so that no back-off can delay a renewal.
  if (again) work_.EnqueueAt(share->meta.name, *again);
  const Result<> reported = co_await Report(share, publisher, ready);
  co_return reported.map([] { return kube::kDone; });
}

kube::Task<Result<kube::Requeue>> ShareController::Withdraw(SharePtr share, Publisher* publisher) {
  const Result<> withdrawn = co_await publisher->Withdraw(share.get());
  if (!withdrawn) {
    const bool was_published = share->status.expires_at || publisher->published();
    if (was_published && Now() < *share->meta.deleted + kLongestWithdrawal) {
      co_return Now() + kRetryInterval;
    }
    spdlog::warn("CapacityShare {}: any offer is left to expire: {}", share->meta.name,
                 Printable(withdrawn.error().message));
  }
  co_return co_await SetFinalizer(share, false);
}

kube::Task<Result<>> ShareController::Report(SharePtr share, const Publisher* publisher,
                                             api::Condition ready) {
  api::CapacityShare::Status status = share->status;
  status.observed_generation = ready.observed_generation = share->meta.generation;
  ready.message = Printable(Truncate(ready.message, 4096));
  api::SetCondition(status.conditions, ready, Now());
  if (const std::optional<Publication>& published = publisher->published()) {
    status.verdict = published->offer.status.phase;
    status.offered = published->offer.spec.capacity;
    status.expires_at = published->offer.spec.expires_at;
  }
  if (status == share->status) co_return Result<>();

  const auto reply =
      co_await kube::Api<api::CapacityShare>(manager_.client()).UpdateStatus(share->meta, status);
  if (!reply) co_return Fail(reply.error());
  const api::Condition* old = api::FindCondition(share->status.conditions, "Ready");
  if (old == nullptr || old->reason != ready.reason) {
    const auto type = ready.IsTrue() ? kube::Event::Type::kNormal : kube::Event::Type::kWarning;
    manager_.events().Record(api::CapacityShare::kKind, share->meta,
                             {type, ready.reason, "Publishing", ready.message});
  }
  co_return Result<>();
}

kube::Task<Result<kube::Requeue>> ShareController::SetFinalizer(SharePtr share, bool present) {
  const Result<std::string> reply = co_await manager_.client().SetFinalizer(
      api::CapacityShare::kKind, share->meta, kWithdrawFinalizer, present);
  if (!reply && reply.error().code != kube::kNotFound) co_return Fail(reply.error());
  co_return kube::kDone;
}

}  // namespace berth::share
