#include "controllers/share/publisher.h"

#include "api/codec/extent.h"
#include "api/codec/offer.h"
#include "controllers/offer/peer_secret.h"
#include "kube/client/api.h"

namespace berth::share {
namespace {

// The consumer's copy of `sent`; an empty offer if the reply makes no sense.
api::Offer OfferIn(const Result<std::string>& reply, const api::Offer& sent) {
  const auto decode = [&](codec::Value root) -> api::Offer {
    if (!codec::CheckExtent(root)) return {};
    if (sent.meta.ns.empty()) return codec::Decode<api::Advertisement>(root);
    return codec::Decode<api::ResourceOffer>(root);
  };
  return kube::Decoded(reply, decode).value_or(api::Offer());
}

}  // namespace

Time Publication::NextDue() const {
  const bool accepted = offer.status.phase == api::Offer::Phase::kAccepted;
  return std::min(RenewalDue(), confirmed + std::chrono::seconds(accepted ? 30 : 5));
}

kube::Task<Result<>> Publisher::Publish(const api::CapacityShare* share, api::Offer::Spec spec) {
  const Time now = Now();
  Publication next = published_.value_or(Publication());
  const auto ttl = std::chrono::ceil<std::chrono::seconds>(share->spec.ttl);
  spec.expires_at = next.issued + ttl;
  const bool reissue = spec != next.offer.spec || now >= next.RenewalDue();
  if (reissue) {
    next.issued = std::chrono::floor<std::chrono::seconds>(now);
    spec.expires_at = next.issued + ttl;
  } else if (now < next.NextDue()) {
    co_return Result<>();
  }

  const Result<kube::Target> target = co_await Connect(share);
  if (!target) co_return Fail(target.error());
  co_await connection_->RenewIfDue();
  if (!reissue) {
    const bool intact = co_await ConfirmIntact(*target);
    if (intact) co_return Result<>();
  }
  next.offer = {.meta = {.ns = share->offer_kind().namespaced ? consumer().config().ns : "",
                         .name = spec.cluster_id},
                .spec = std::move(spec)};
  const Result<std::string> reply = co_await consumer().Patch(
      *target, kube::PatchType::kApply, codec::EncodeOffer(next.offer, next.issued));
  if (!reply) co_return ConsumerFailure(reply.error());
  const api::Offer stored = OfferIn(reply, next.offer);
  next.offer.meta.uid = stored.meta.uid;
  next.offer.meta.generation = stored.meta.generation;
  next.offer.status.phase = stored.status.phase;
  next.confirmed = now;
  published_ = std::move(next);
  co_return Result<>();
}

// Also false if the credentials may only write the offer. Sending it again brings the verdict too.
kube::Task<bool> Publisher::ConfirmIntact(kube::Target target) {
  const Result<std::string> reply = co_await consumer().Get(target);
  if (!reply) co_return false;
  api::Offer& sent = published_->offer;
  const api::Offer stored = OfferIn(reply, sent);
  if (stored.meta.uid != sent.meta.uid || stored.meta.generation != sent.meta.generation)
    co_return false;
  sent.status.phase = stored.status.phase;
  published_->confirmed = Now();
  co_return true;
}

kube::Task<Result<>> Publisher::Withdraw(const api::CapacityShare* share) {
  const Result<kube::Target> target = co_await Connect(share);
  if (!target) co_return Fail(target.error());
  const Result<std::string> reply = co_await consumer().Delete(*target);
  if (!reply && reply.error().code != kube::kNotFound) co_return ConsumerFailure(reply.error());
  co_return Result<>();
}

tl::unexpected<Error> Publisher::ConsumerFailure(const Error& error) const {
  if (error.code == 0) return Fail("The consumer does not answer: {}", error.message);
  return Fail("The consumer answers with HTTP status {}{}", error.code,
              error.code == kube::kUnauthorized ? connection_->AdviceOnRejection() : "");
}

// Returns where the offer lives.
kube::Task<Result<kube::Target>> Publisher::Connect(const api::CapacityShare* share) {
  const api::Offer::Reference secret{berth_namespace_, share->spec.secret};
  const Result<offer::PeerSecret> stored = co_await offer::ReadPeerSecret(&home_, secret);
  if (!stored) co_return Fail(stored.error());
  if (!connection_ || connection_->secret() != secret)
    connection_.emplace(home_, secret, loopback_);
  if (const Result<> connected = connection_->Adopt(*stored, kube::Client::For); !connected) {
    co_return Fail("Secret {}/{}: {}", secret.ns, secret.name, connected.error().message);
  }
  const std::string& ns = consumer().config().ns;
  if (ns.empty() && share->offer_kind().namespaced) {
    co_return Fail("Secret {}/{}: the kubeconfig names no namespace for the offer", secret.ns,
                   secret.name);
  }
  co_return kube::Target(share->offer_kind(), ns, share->spec.cluster_id);
}

}  // namespace berth::share
