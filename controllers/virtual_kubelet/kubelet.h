#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "api/codec/workload.h"
#include "api/offer_terms.h"
#include "api/offload_rules.h"
#include "controllers/virtual_kubelet/copier.h"
#include "controllers/virtual_kubelet/orders.h"
#include "controllers/virtual_kubelet/peer_holds.h"
#include "controllers/virtual_kubelet/plan.h"
#include "controllers/virtual_kubelet/remote.h"
#include "journal/sink.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"
#include "scheduler/ledger/catalog.h"

namespace berth::virtual_kubelet {

// Where a home pod runs.
struct Whereabouts {
  std::string node;
  std::string twin_name;
  std::shared_ptr<kube::Client> peer;  // Null while it can't be used.
};

// Runs the pods of one virtual node as twins. It has its own watches, connections and queue, so a
// slow peer holds up no other. The unit of work is a twin's name, whether or not it has a home pod,
// or else one of the node's holds, or its budgets.
class Kubelet {
 public:
  // `network` has the Services and NetworkPolicies.
  Kubelet(kube::Manager& manager, journal::Sink& sink, const scheduler::Catalog& network,
          std::string cluster_id, std::string origin);

  // Until Stop.
  static kube::Task<> Run(std::shared_ptr<Kubelet> self);
  void Stop();

  void Obey(Orders orders);
  void OnNetworkChange(const std::string& ns);
  void OnBudgetChange();
  void OnReservationChange(const PeerHolds::ReservationPtr& old,
                           const PeerHolds::ReservationPtr& now);

  // Of the pods that the peer has lately refused.
  std::set<uint64_t> RefusedShapes();
  bool MayHaveLivePods() const;

  // False only if there is no twin, as far as anyone can tell.
  bool MayHaveTwins() const;
  std::optional<Whereabouts> Locate(const std::string& pod_key) const;

  // The home pods that have been sent and have not ended, by the names of their twins.
  std::map<std::string, std::shared_ptr<const HomePod>> LivePods() const;
  const std::shared_ptr<kube::Client>& peer() const { return orders_.peer; }

  // Brings the metrics and the journal up to date, charging for the time since the last call.
  void Account(Time now);

 private:
  using HomePtr = std::shared_ptr<const HomePod>;

  void OnHomePod(const HomePtr& old, const HomePtr& now);
  void OnTwin(const TwinPtr& old, const TwinPtr& now);
  void OnTwinEvent(const TwinEvent& event);
  void Link(const Orders& orders);
  void TrackGang(const std::string& name, const HomePtr& old, const HomePtr& now);
  Circumstances CircumstancesOf(const HomePod& pod, bool reachable) const;
  TwinSpec TwinSpecFor(const HomePod& pod) const;
  std::vector<api::NetworkTie> NetworkTiesOf(const HomePod& pod) const;
  void WarnOfLateTies(const HomePod& pod, std::set<std::string>& warned);

  kube::Task<Result<kube::Requeue>> Reconcile(std::string name);
  kube::Task<Result<kube::Requeue>> ReconcileHold(std::string uid, Remote* remote);
  kube::Task<Result<kube::Requeue>> ReconcileBudgets(Remote* remote);
  kube::Task<Result<kube::Requeue>> ReconcilePod(std::string name, Remote* remote);
  kube::Task<Result<kube::Requeue>> Sweep(std::string name, Remote* remote);
  kube::Task<Result<kube::Requeue>> SweepAll(Remote* remote);
  kube::Task<Result<>> Act(Step::Action action, HomePtr pod, TwinPtr twin, Remote* remote);
  kube::Task<Result<>> CreateTwin(HomePtr pod, Remote* remote);
  kube::Task<Result<>> Send(HomePtr pod, TwinPtr twin, Remote* remote);
  kube::Task<Result<>> Refresh(HomePtr pod, TwinPtr twin, Remote* remote);
  kube::Task<Result<>> AddDebugContainers(HomePtr pod, TwinPtr twin, Remote* remote);
  kube::Task<Result<>> Postpone(HomePtr pod, Cause cause);
  kube::Task<Result<>> Report(HomePtr pod, PodStatus status);

  kube::Manager& manager_;
  journal::Sink& journal_;
  kube::Informer<api::Namespace>& namespaces_;
  const scheduler::Catalog& network_;
  std::string cluster_id_;
  std::string origin_;
  Orders orders_;

  kube::Informer<HomePod> pods_;
  std::map<std::string, HomePtr> by_twin_name_;
  std::shared_ptr<Remote> remote_;           // Null without orders_.peer.
  std::map<std::string, TwinPtr> departed_;  // Until their home pods go too.
  std::map<std::string, Time> postponed_;    // When each pod was last told why it waits.
  std::map<std::string, std::set<std::string>> warned_;  // The UIDs of each pod's late ties.
  bool had_twins_ = false;                               // When the peer was last in sight.
  std::map<std::string, std::set<std::string>> unsent_;  // Names of twins, by gang.
  std::map<uint64_t, Time> refused_shapes_;              // When each was last refused.
  api::StringMap budget_of_twin_;
  bool knows_budgets_ = false;
  PeerHolds holds_;
  Copier copier_;
  Time accounted_ = Now();
  std::vector<kube::Metrics::Tenancy> tenancies_;
  prometheus::Gauge& up_gauge_;
  prometheus::Gauge& twins_gauge_;

  bool stopped_ = false;
  kube::Controller work_;
  kube::TaskGroup tasks_;
};

}  // namespace berth::virtual_kubelet
