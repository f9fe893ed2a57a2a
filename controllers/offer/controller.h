#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "api/codec/node.h"
#include "api/codec/offer.h"
#include "api/codec/offer_policy.h"
#include "controllers/offer/acceptance.h"
#include "controllers/offer/lost_nodes.h"
#include "controllers/offer/node_writer.h"
#include "controllers/offer/offer_writer.h"
#include "controllers/offer/peer_monitor.h"
#include "controllers/virtual_kubelet/kubelets.h"
#include "journal/sink.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"

namespace berth::offer {

// Judges Advertisements and ResourceOffers, and keeps a virtual node for each accepted one, while
// this replica leads. The unit of work is a cluster's id: all offers of that cluster and the one
// Node that they compete for, so that no two workers ever touch the same object.
class OfferController {
 public:
  // Registers with `manager`, and must outlive its Run.
  OfferController(kube::Manager& manager, kube::Loopback loopback, journal::Sink& sink);

  virtual_kubelet::Kubelets& kubelets() { return kubelets_; }

 private:
  using OfferPtr = std::shared_ptr<const api::Offer>;
  using PolicyPtr = std::shared_ptr<const api::OfferPolicy>;

  kube::Task<> Lead();
  void FindIncumbents();
  void Subscribe();
  void OnOfferChange(const OfferPtr& old, const OfferPtr& now);
  void TellKubelets(const auto& tell);
  void JudgeAllAgain();
  void RefreshAcceptances();
  kube::Task<bool> PolicyIsKnown();
  std::vector<OfferPtr> Offers() const;
  std::vector<OfferPtr> OffersOf(const std::string& cluster_id) const;
  PolicyPtr Policy() const;  // The defaults, if there is none.

  kube::Task<Result<kube::Requeue>> ReconcileCluster(std::string cluster_id);
  kube::Task<Result<>> ReconcileNode(NodeWriter* writer, std::string cluster_id, OfferPtr accepted);
  std::optional<VirtualNode> StartOfNewNode(const api::Offer& offer);
  std::optional<Time> TimeToFinish(const VirtualNode& node, const api::Offer& offer);
  kube::Task<Result<>> WindDown(NodeWriter* writer, std::string cluster_id, Time until);
  kube::Task<Result<>> TearDown(NodeWriter* writer, std::string cluster_id);
  kube::Task<Result<>> WriteNode(NodeWriter* writer, VirtualNode wanted);
  virtual_kubelet::Kubelet& Direct(const std::string& cluster_id, const api::Offer* offer,
                                   const api::ObjectMeta& node, bool accepting);
  void SweepOrForget(const std::string& cluster_id);
  kube::Task<Result<kube::Requeue>> ReconcilePolicy();

  kube::Manager& manager_;
  kube::Informer<api::Advertisement>& advertisements_;
  kube::Informer<api::ResourceOffer>& resource_offers_;
  kube::Informer<api::OfferPolicy>& policies_;
  kube::Informer<api::Node>& nodes_;
  kube::Informer<api::Namespace>& namespaces_;
  kube::Informer<api::Reservation>& reservations_;
  kube::Informer<api::PodDisruptionBudget>& budgets_;

  std::set<std::string> trusted_namespaces_;
  std::multimap<std::string, OfferPtr> offers_by_cluster_;

  // Incumbents are remembered here, as their status may lag behind or be written by someone else.
  Acceptances acceptances_;
  Time acceptances_valid_until_;

  // Until when to wait for a peer that kept twins of a node that has gone, by cluster.
  std::map<std::string, Time> sweep_deadlines_;

  // By cluster, for as long as its Node exists. They remember it, so a heartbeat is one request.
  std::map<std::string, NodeWriter> node_writers_;
  LostNodes lost_nodes_;

  OfferWriter offer_writer_;
  PeerMonitor peers_;
  virtual_kubelet::Kubelets kubelets_;
  kube::Controller clusters_;
  kube::Controller policy_status_;
  kube::TaskGroup tasks_;
};

}  // namespace berth::offer
