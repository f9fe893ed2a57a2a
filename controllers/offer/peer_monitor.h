#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "api/offer.h"
#include "api/offer_policy.h"
#include "controllers/offer/virtual_node.h"
#include "kube/client/peer_kubeconfig.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"

namespace berth::offer {

// Keeps asking the clusters behind accepted offers whether they are there. It works apart from the
// reconciler, so that a peer that hangs delays no acceptance and no heartbeat.
class PeerMonitor {
 public:
  using Listener = std::function<void(const std::string& cluster_id)>;

  PeerMonitor(kube::Manager& manager, kube::Loopback loopback, Listener on_change);
  ~PeerMonitor();

  // Starts following the offer's cluster, or goes on. Nothing is known until a probe has ended.
  std::optional<PeerHealth> Follow(const api::Offer& offer, const api::OfferPolicy& policy);
  std::optional<PeerHealth> HealthOf(const std::string& cluster_id) const;
  void Forget(const std::string& cluster_id) { peers_.erase(cluster_id); }

  struct Link {
    bool probed = true;
    std::shared_ptr<kube::Client> client;  // Null unless it is fit for use.
  };

  // For a teardown, the last client outlives its Secret, which may go with the offer's namespace.
  Link LinkTo(const std::string& cluster_id, bool for_teardown) const;

  kube::Task<> Run() { return probes_.Run(); }

 private:
  struct Peer;

  kube::Task<Result<kube::Requeue>> Check(std::string cluster_id);
  kube::Task<Result<PeerHealth>> Examine(Peer* peer);
  kube::Task<Result<PeerHealth>> RereadAndProbe(Peer* peer);
  Result<std::unique_ptr<kube::Client>> Connect(const Peer& peer, kube::ClientConfig config);
  kube::Task<PeerHealth> Probe(Peer* peer);

  kube::Manager& manager_;
  kube::Loopback loopback_;
  Listener on_change_;
  // Shared with the check in flight, which may outlast the entry.
  std::map<std::string, std::shared_ptr<Peer>> peers_;
  kube::Controller probes_;
};

}  // namespace berth::offer
