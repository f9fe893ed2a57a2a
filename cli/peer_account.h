#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "cli/cluster.h"
#include "cli/peering.h"
#include "controllers/offer/peer_token.h"

namespace berth::cli {

// The ServiceAccount with which the other cluster enters this one. To revoke its tokens it is
// replaced by one of a new name: the API server accepts a revoked token for ten more seconds, in
// which that could ask for a successor, but RBAC follows at once.
class PeerAccount {
 public:
  static PeerAccount AtProvider(Cluster& provider, const PeeringNames& names);
  static PeerAccount AtConsumer(Cluster& consumer, const PeeringNames& names);

  // These three go in order. Each can be repeated by a later run.

  // Keeps the present account, or makes one. It has no rights yet. A shorter life rotates too.
  Result<> Prepare(bool rotate, std::optional<Duration> life);
  // Once the admission policies are in force, gives the account its rights, and a token. Returns
  // the kubeconfig. `server` is empty if the other cluster reaches this one where we do.
  Result<std::string> Admit(const std::string& server, Duration patience);
  // For when the kubeconfig has been handed over.
  Result<> RevokeOthers();

  // Ends the rights of all accounts at once.
  Result<> RevokeAll();

  bool replaces_another() const { return replaces_another_; }

 private:
  PeerAccount(Cluster& cluster, const PeeringNames& names, std::string account_namespace,
              std::string rights_namespace);

  Result<> AwaitPolicy(Duration patience);
  Result<> GrantRights();
  Result<offer::PeerToken> Issue(Duration patience);
  Result<kube::Endpoint> EndpointAt(const std::string& server);
  Result<> DeleteAccountsBut(const std::string& kept);
  bool IsPolicysRefusal(const Error& error) const;

  Cluster& cluster_;
  std::string rights_namespace_;
  offer::TokenOrder order_;
  bool replaces_another_ = false;
};

}  // namespace berth::cli
