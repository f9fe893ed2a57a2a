#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "api/offer.h"
#include "controllers/offer/peer_secret.h"
#include "controllers/offer/peer_token.h"
#include "kube/client/client.h"
#include "kube/client/peer_kubeconfig.h"

namespace berth::offer {

// The client for the kubeconfig in one Secret. It renews a token of `berth peer`, and keeps the
// same client when only the token changes, so that watches go on. Use it from one task at a time.
class PeerConnection {
 public:
  PeerConnection(kube::Client& home, api::Offer::Reference secret, kube::Loopback loopback)
      : home_(home), secret_(std::move(secret)), loopback_(loopback) {}

  using Connector = std::function<Result<std::unique_ptr<kube::Client>>(kube::ClientConfig)>;

  // Follows what the Secret holds now. After a failure there is no client.
  Result<> Adopt(PeerSecret stored, const Connector& connect);

  // Needs a client. After a failure, the old token stays in use and a later call tries again.
  kube::Task<> RenewIfDue();

  const api::Offer::Reference& secret() const { return secret_; }
  const std::shared_ptr<kube::Client>& client() const { return client_; }

  // A sentence, or nothing unless the last renewal failed.
  const std::string& renewal_failure() const { return renewal_failure_; }

  bool TokenHasExpired() const { return token_ && Now() >= token_->expires_at; }

  // To end a sentence about a 401: what became of a token of `berth peer`, and what to run.
  std::string AdviceOnRejection() const;

 private:
  kube::Task<Result<>> Renew();

  kube::Client& home_;
  api::Offer::Reference secret_;
  kube::Loopback loopback_;
  PeerSecret stored_;  // What the next three were made from.
  kube::ClientConfig config_;
  std::shared_ptr<kube::Client> client_;
  std::optional<PeerToken> token_;
  Time next_attempt_;
  std::string renewal_failure_;
};

}  // namespace berth::offer
