#pragma once

#include <set>
#include <string>

#include "api/codec/shield_pod.h"
#include "api/node.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"

namespace berth::reservation {

// Lets Karpenter replace a node that has drifted or expired, by taking the annotation that forbids
// it off the shields there. They get it back if the node is to stay after all.
class DisruptionConsent {
 public:
  // Registers with `manager`, and must outlive its Run.
  DisruptionConsent(kube::Manager& manager, kube::Informer<api::ShieldPod>& shield_pods);

 private:
  bool ShouldBlock(const api::ShieldPod& shield) const;
  void EnqueueShieldsOn(const std::string& node);
  kube::Task<Result<kube::Requeue>> Reconcile(std::string key);

  kube::Client& client_;
  kube::Informer<api::ShieldPod>& shield_pods_;
  kube::Informer<api::Node>& nodes_;
  kube::Informer<api::NodeClaim> claims_;
  std::set<std::string> drifted_;  // Nodes.
  kube::Controller controller_;
};

}  // namespace berth::reservation
