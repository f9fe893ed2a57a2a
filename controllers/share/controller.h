#pragma once

#include <map>
#include <memory>
#include <string>

#include "api/codec/capacity_share.h"
#include "api/codec/pod.h"
#include "api/codec/reservation.h"
#include "api/codec/workload.h"
#include "controllers/offer/node_codec.h"
#include "controllers/share/draft.h"
#include "controllers/share/publisher.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"

namespace berth::share {

// Publishes each CapacityShare as an offer in its consumer's cluster, while this replica leads.
class ShareController {
 public:
  // Registers with `manager`, and must outlive its Run.
  ShareController(kube::Manager& manager, kube::Loopback loopback);

 private:
  using SharePtr = std::shared_ptr<const api::CapacityShare>;

  kube::Task<> Lead();
  void OnShareChange(const SharePtr& old, const SharePtr& now);
  void ReviewAllSoon();
  Inventory InventoryFor(const api::CapacityShare& share) const;

  kube::Task<Result<kube::Requeue>> Reconcile(std::string name);
  kube::Task<Result<kube::Requeue>> EndIfOver(std::string reservation_key);
  kube::Task<> Isolate(SharePtr share);
  kube::Task<Result<kube::Requeue>> Offer(SharePtr share, Publisher* publisher);
  kube::Task<Result<kube::Requeue>> Withdraw(SharePtr share, Publisher* publisher);
  kube::Task<Result<>> Report(SharePtr share, const Publisher* publisher, api::Condition ready);
  kube::Task<Result<kube::Requeue>> SetFinalizer(SharePtr share, bool present);

  kube::Manager& manager_;
  kube::Loopback loopback_;
  kube::Informer<api::CapacityShare>& shares_;
  kube::Informer<api::Reservation>& reservations_;
  kube::Informer<api::NetworkPolicy>& network_policies_;
  kube::Informer<api::Namespace>& namespaces_;
  kube::Informer<api::ResourceQuota>& quotas_;

  // These two run only from the first share on, so a cluster that shares nothing pays nothing.
  kube::Informer<Node> nodes_;
  kube::Informer<api::Pod> pods_;
  bool taking_stock_ = false;

  // By the share's UID, and shared with the reconcile in flight.
  std::map<std::string, std::shared_ptr<Publisher>> publishers_;
  kube::Controller work_;
  kube::Controller peer_holds_;
  kube::TaskGroup tasks_;
};

}  // namespace berth::share
