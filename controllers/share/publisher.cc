#include "controllers/share/publisher.h"

#include "api/codec/extent.h"
#include "api/codec/offer.h"
#include "controllers/offer/peer_secret.h"
#include "kube/client/api.h"

namespace berth::share {
namespace {

tl::unexpected<Error> ConsumerFailure(const Error& error) {
  if (error.code == 0) return Fail("The consumer does not answer: {}", error.message);
  return Fail("The consumer answers with HTTP status {}", error.code);
}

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
  if (!reissue) {
    const bool intact = co_await ConfirmIntact(*target);
    if (intact) co_return Result<>();
  }
  next.offer = {.meta = {.ns = share->offer_kind().namespaced ? consumer_->config().ns : "",
                         .name = spec.cluster_id},
                .spec = std::move(spec)};
  const Result<std::string> reply = co_await consumer_->Patch(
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
  const Result<std::string> reply = co_await consumer_->Get(target);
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
  const Result<std::string> reply = co_await consumer_->Delete(*target);
  if (!reply && reply.error().code != kube::kNotFound) co_return ConsumerFailure(reply.error());
  co_return Result<>();
}

// Returns where the offer lives.
kube::Task<Result<kube::Target>> Publisher::Connect(const api::CapacityShare* share) {
  const api::Offer::Reference secret{berth_namespace_, share->spec.secret};
  const Result<std::string> kubeconfig = co_await offer::ReadPeerKubeconfig(&home_, secret);
  if (!kubeconfig) co_return Fail(kubeconfig.error());
  if (*kubeconfig != kubeconfig_) {
    auto client = kube::ParsePeerKubeconfig(*kubeconfig, loopback_).and_then(kube::Client::For);
    if (!client) co_return Fail("Secret {}/{}: {}", secret.ns, secret.name, client.error().message);
    consumer_ = std::move(*client);
    consumer_->FenceWith(home_);
    kubeconfig_ = *kubeconfig;
  }
  const std::string& ns = consumer_->config().ns;
  if (ns.empty() && share->offer_kind().namespaced) {
    co_return Fail("Secret {}/{}: the kubeconfig names no namespace for the offer", secret.ns,
                   secret.name);
  }
  co_return kube::Target(share->offer_kind(), ns, share->spec.cluster_id);
}

}  // namespace berth::share
