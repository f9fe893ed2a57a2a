#pragma once

#include <optional>
#include <string>

#include "api/capacity_share.h"
#include "controllers/offer/peer_connection.h"
#include "kube/client/client.h"
#include "kube/client/peer_kubeconfig.h"

namespace berth::share {

// An offer as the consumer has it.
struct Publication {
  api::Offer offer;
  Time issued;
  Time confirmed;  // When the consumer last answered.

  // The offer is renewed at a third of its life. In between it is read for its verdict, and sent
  // again unchanged if it was deleted or edited.
  Time RenewalDue() const { return issued + (offer.spec.expires_at - issued) / 3; }
  Time NextDue() const;
};

// Keeps one share's offer in the consumer's cluster. Failures never quote the consumer's reply.
class Publisher {
 public:
  Publisher(kube::Client& home, std::string berth_namespace, kube::Loopback loopback)
      : home_(home), berth_namespace_(std::move(berth_namespace)), loopback_(loopback) {}

  // Does nothing if the consumer has `spec` and nothing is due.
  kube::Task<Result<>> Publish(const api::CapacityShare* share, api::Offer::Spec spec);
  kube::Task<Result<>> Withdraw(const api::CapacityShare* share);

  const std::optional<Publication>& published() const { return published_; }

 private:
  kube::Task<Result<kube::Target>> Connect(const api::CapacityShare* share);
  kube::Task<bool> ConfirmIntact(kube::Target target);
  kube::Client& consumer() const { return *connection_->client(); }
  tl::unexpected<Error> ConsumerFailure(const Error& error) const;

  kube::Client& home_;
  std::string berth_namespace_;
  kube::Loopback loopback_;
  std::optional<offer::PeerConnection> connection_;
  std::optional<Publication> published_;
};

}  // namespace berth::share
