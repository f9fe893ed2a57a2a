#include "controllers/offer/controller.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "api/offloading.h"
#include "api/time.h"
#include "controllers/offer/journal_entries.h"
#include "controllers/offer/status.h"

namespace berth::offer {
namespace {

constexpr int kClustersAtOnce = 16;
constexpr Duration kHeartbeatInterval = std::chrono::seconds(10);
constexpr Duration kDrainInterval = std::chrono::seconds(1);
constexpr Duration kPolicyPoll = std::chrono::seconds(1);
constexpr Duration kLongestSweep = std::chrono::hours(24);
constexpr const char* kBerthDeployment = "berth";
const std::string kPolicyKey(api::OfferPolicy::kName);

}  // namespace

OfferController::OfferController(kube::Manager& manager, kube::Loopback loopback,
                                 journal::Sink& sink)
    : manager_(manager),
      advertisements_(manager.Shared<api::Advertisement>()),
      resource_offers_(manager.Shared<api::ResourceOffer>()),
      policies_(manager.Shared<api::OfferPolicy>()),
      nodes_(manager.Shared<api::Node>()),
      namespaces_(manager.Shared<api::Namespace>()),
      reservations_(manager.Shared<api::Reservation>()),
      budgets_(manager.Shared<api::PodDisruptionBudget>()),
      trusted_namespaces_{manager.options().ns},
      offer_writer_(manager),
      peers_(manager, loopback, [this](const std::string& id) { clusters_.Enqueue(id); }),
      kubelets_(manager, sink),
      clusters_(manager.loop(), manager.metrics(), "offer", kClustersAtOnce,
                [this](std::string id) { return ReconcileCluster(std::move(id)); }),
      policy_status_(manager.loop(), manager.metrics(), "offer_policy", 1,
                     [this](const std::string&) { return ReconcilePolicy(); }),
      tasks_(manager.loop()) {
  const auto record = [&sink](const OfferPtr& old, const OfferPtr& now) {
    RecordInJournal(old.get(), now.get(), sink);
  };
  advertisements_.OnChange(record);
  resource_offers_.OnChange(record);
  manager.WhileLeading(Lead());
}

kube::Task<> OfferController::Lead() {
  FindIncumbents();
  Subscribe();
  tasks_.Spawn(peers_.Run());
  tasks_.Spawn(kubelets_.Run());
  tasks_.Spawn(clusters_.Run());
  tasks_.Spawn(policy_status_.Run());
  co_await tasks_.Join();
}

// Whoever wrote an offer may have written its status too, but not its Node.
void OfferController::FindIncumbents() {
  for (const OfferPtr& offer : Offers()) {
    const auto node = nodes_.Find(api::VirtualNodeName(offer->spec.cluster_id));
    if (node && api::Get(node->meta.annotations, kOfferUidKey) == offer->meta.uid &&
        !node->meta.annotations.contains(kDrainStartedKey)) {
      acceptances_[offer->meta.uid].phase = api::Offer::Phase::kAccepted;
    }
  }
}

void OfferController::TellKubelets(const auto& tell) {
  for (const auto& [cluster_id, writer] : node_writers_) {
    if (virtual_kubelet::Kubelet* kubelet = kubelets_.Find(cluster_id)) tell(*kubelet);
  }
}

void OfferController::Subscribe() {
  reservations_.OnChange([this](const auto& old, const auto& now) {
    const auto may_be_at_a_peer = [](const auto& it) {
      return it && (it->spec.placement.may_offload || !it->status.peers.empty());
    };
    if (may_be_at_a_peer(old) || may_be_at_a_peer(now))
      TellKubelets([&](virtual_kubelet::Kubelet& it) { it.OnReservationChange(old, now); });
  });
  budgets_.OnChange([this](const auto& /*old*/, const auto& /*now*/) {
    TellKubelets([](virtual_kubelet::Kubelet& it) { it.OnBudgetChange(); });
  });
  const auto on_offer = [this](const OfferPtr& old, const OfferPtr& now) {
    OnOfferChange(old, now);
  };
  advertisements_.OnChange(on_offer);
  resource_offers_.OnChange(on_offer);

  policies_.OnChange([this](const PolicyPtr& old, const PolicyPtr& now) {
    policy_status_.Enqueue(kPolicyKey);
    if (!old || !now || old->meta.generation != now->meta.generation) JudgeAllAgain();
  });

  namespaces_.OnChange([this](const auto& old, const auto& now) {
    const std::string& name = (now ? now : old)->meta.name;
    if (name == manager_.options().ns) return;
    const bool trusted = now && api::Get(now->meta.labels, api::kPeerLabel) == "true";
    if (trusted ? trusted_namespaces_.insert(name).second : trusted_namespaces_.erase(name) != 0) {
      JudgeAllAgain();
    }
  });

  // This also finds a node whose offer went without waiting for it.
  nodes_.OnChange([this](const auto& old, const auto& now) {
    const std::string& name = (now ? now : old)->meta.name;
    if (name.starts_with(api::kVirtualNodePrefix)) {
      if (!now) lost_nodes_.OnDeleted(*old);
      clusters_.Enqueue(name.substr(api::kVirtualNodePrefix.size()));
    }
  });
}

void OfferController::OnOfferChange(const OfferPtr& old, const OfferPtr& now) {
  // Starting to delete an object raises its generation too.
  if (!old || !now || old->meta.generation != now->meta.generation)
    acceptances_valid_until_ = Time();
  if (!now) offer_writer_.Forget(*old);
  // Liqo's own CRDs let the id change, and a place is held for one cluster only.
  if (old && now && old->spec.cluster_id != now->spec.cluster_id) acceptances_.erase(now->meta.uid);
  if (old) {
    std::erase_if(offers_by_cluster_, [&](const auto& entry) { return entry.second == old; });
    clusters_.Enqueue(old->spec.cluster_id);
  }
  if (now) {
    offers_by_cluster_.emplace(now->spec.cluster_id, now);
    clusters_.Enqueue(now->spec.cluster_id);
  }
}

void OfferController::JudgeAllAgain() {
  acceptances_valid_until_ = Time();
  for (const OfferPtr& offer : Offers()) clusters_.Enqueue(offer->spec.cluster_id);
}

// A kind that has just been installed takes seconds to reach its cache. An offer that was accepted
// meanwhile would keep its place, even under a Manual policy.
kube::Task<bool> OfferController::PolicyIsKnown() {
  if (!policies_.Absent() || Now() < acceptances_valid_until_) co_return true;
  const auto policy = co_await kube::Api<api::OfferPolicy>(manager_.client()).Get(kPolicyKey);
  co_return policy && !*policy;
}

void OfferController::RefreshAcceptances() {
  const Time now = Now();
  if (now < acceptances_valid_until_) return;
  std::vector<const api::Offer*> offers;
  for (const OfferPtr& offer : Offers()) offers.push_back(offer.get());
  const Acceptances previous =
      std::exchange(acceptances_, Judge(offers, *Policy(), acceptances_, now, trusted_namespaces_));

  acceptances_valid_until_ = Time::max();
  for (const api::Offer* offer : offers) {
    const Acceptance* old = api::Find(previous, offer->meta.uid);
    if (old == nullptr || *old != acceptances_.at(offer->meta.uid)) {
      clusters_.Enqueue(offer->spec.cluster_id);
    }
    if (offer->spec.expires_at > now) {
      acceptances_valid_until_ = std::min(acceptances_valid_until_, offer->spec.expires_at);
    }
  }
  policy_status_.Enqueue(kPolicyKey);
}

std::vector<OfferController::OfferPtr> OfferController::Offers() const {
  std::vector<OfferPtr> offers;
  for (const auto& [key, offer] : advertisements_.objects()) offers.push_back(offer);
  for (const auto& [key, offer] : resource_offers_.objects()) offers.push_back(offer);
  return offers;
}

std::vector<OfferController::OfferPtr> OfferController::OffersOf(
    const std::string& cluster_id) const {
  std::vector<OfferPtr> offers;
  const auto [first, last] = offers_by_cluster_.equal_range(cluster_id);
  for (auto entry = first; entry != last; ++entry) offers.push_back(entry->second);
  return offers;
}

OfferController::PolicyPtr OfferController::Policy() const {
  const PolicyPtr policy = policies_.Find(kPolicyKey);
  return policy ? policy : std::make_shared<const api::OfferPolicy>();
}

kube::Task<Result<kube::Requeue>> OfferController::ReconcileCluster(std::string cluster_id) {
  const bool may_judge = co_await PolicyIsKnown();
  if (!may_judge) co_return Now() + kPolicyPoll;
  const Time started = Now();
  RefreshAcceptances();
  std::vector<std::pair<OfferPtr, Acceptance>> judged;
  OfferPtr accepted;
  for (const OfferPtr& offer : OffersOf(cluster_id)) {
    const Acceptance& acceptance =
        judged.emplace_back(offer, acceptances_.at(offer->meta.uid)).second;
    if (acceptance.accepted()) accepted = offer;
    // Queued here rather than returned, so that no back-off can delay an expiry or a heartbeat.
    if (offer->spec.expires_at > started) clusters_.EnqueueAt(cluster_id, offer->spec.expires_at);
  }
  if (accepted) clusters_.EnqueueAt(cluster_id, started + kHeartbeatInterval);

  const std::string node_name = api::VirtualNodeName(cluster_id);
  const auto watched = nodes_.Find(node_name);
  const std::string watched_version = watched ? watched->meta.resource_version : "";
  NodeWriter& writer =
      node_writers_.try_emplace(cluster_id, manager_.client(), node_name).first->second;
  Result<> outcome = co_await writer.CatchUp(watched_version);
  if (!outcome) co_return Fail(outcome.error());
  if (accepted && !writer.node()) {
    // The watch has yet to show the Node's last state and its deletion, and will wake us.
    if (nodes_.Find(node_name)) co_return kube::kDone;
    if (const Time due = lost_nodes_.EarliestReturn(node_name); Now() < due) co_return due;
  }
  outcome = co_await ReconcileNode(&writer, cluster_id, accepted);
  if (writer.node() && writer.node()->DrainStarted()) {
    clusters_.EnqueueAt(cluster_id, Now() + kDrainInterval);
  }

  const api::Offer::Reference kubelet{manager_.options().ns, kBerthDeployment};
  for (const auto& [offer, acceptance] : judged) {
    const api::Offer recalled = offer_writer_.Recall(*offer);
    api::Offer::Status status =
        StatusOf(recalled, acceptance, writer.node(), peers_.HealthOf(cluster_id), kubelet, Now());
    const Result<> written = co_await offer_writer_.Write(&recalled, std::move(status));
    if (!written) outcome = written;
    // No watch reports a write of which the definition keeps nothing.
    if (offer_writer_.Recall(*offer).status != recalled.status) clusters_.Enqueue(cluster_id);
  }
  if (!writer.node()) node_writers_.erase(cluster_id);
  // After a conflict, the watch is about to bring the newer Node.
  if (!outcome && outcome.error().code != kube::kConflict) co_return Fail(outcome.error());
  co_return kube::kDone;
}

kube::Task<Result<>> OfferController::ReconcileNode(NodeWriter* writer, std::string cluster_id,
                                                    OfferPtr accepted) {
  const std::optional<VirtualNode>& node = writer->node();
  const bool serves_offer =
      accepted && (node ? node->offer_uid() == accepted->meta.uid && !node->DrainStarted()
                        : HasNodeFinalizer(*accepted));
  if (serves_offer) {
    const PolicyPtr policy = Policy();
    const std::optional<PeerHealth> health = peers_.Follow(*accepted, *policy);
    const std::optional<VirtualNode> start = node ? node : StartOfNewNode(*accepted);
    api::Offer offer = *accepted;
    offer.spec.terms.refused_shapes = kubelets_.Start(cluster_id).RefusedShapes();
    VirtualNode wanted = Offered(start.value_or(VirtualNode()), offer, *policy, health, Now());
    Direct(cluster_id, accepted.get(), wanted.meta, /*accepting=*/true);
    sweep_deadlines_.erase(cluster_id);
    if (!start) co_return Result<>();
    co_return co_await WriteNode(writer, std::move(wanted));
  }
  if (node && !node->offer_uid().empty()) co_return co_await TearDown(writer, cluster_id);
  lost_nodes_.Forget(api::VirtualNodeName(cluster_id));
  SweepOrForget(cluster_id);
  co_return Result<>();
}

// A cloud deletes a Node that is not Ready, so the first one waits for its peer. One that went
// while no replica led may still have pods, and so doesn't wait.
std::optional<VirtualNode> OfferController::StartOfNewNode(const api::Offer& offer) {
  if (std::optional<VirtualNode> remains = lost_nodes_.Restore(offer, Now())) return remains;
  const std::optional<PeerHealth> health = peers_.HealthOf(offer.spec.cluster_id);
  if (offer.status.node.empty() && !(health && health->ready)) return std::nullopt;
  return VirtualNode();
}

// Until when the node's pods may run on, if they may. An admin's refusal gives them no time.
std::optional<Time> OfferController::TimeToFinish(const VirtualNode& node,
                                                  const api::Offer& offer) {
  const std::string& reason = acceptances_[offer.meta.uid].reason;
  const std::optional<PeerHealth> health = peers_.HealthOf(offer.spec.cluster_id);
  const Time until = node.OfferEnded().value_or(Now()) + Policy()->spec.drain_timeout;
  const bool is_gentle = (reason == "Expired" || reason == "Withdrawn") &&
                         !IsRevoked(offer, *Policy()) &&
                         api::Get(offer.meta.annotations, api::kDrainKey) != "now";
  // Once they have been given the time, an API server's restart must not take it from them.
  const bool is_lost =
      health && !health->ready && !(node.OfferEnded() && health->reason == "PeerUnreachable");
  if (!is_gentle || is_lost || node.DrainStarted() || until <= Now()) return std::nullopt;
  return until;
}

kube::Task<Result<>> OfferController::WindDown(NodeWriter* writer, std::string cluster_id,
                                               Time until) {
  const VirtualNode node = *writer->node();
  clusters_.EnqueueAt(cluster_id, std::min(until, Now() + kHeartbeatInterval));
  const Result<> written = co_await WriteNode(writer, WindingDown(node, Now()));
  if (written && !node.OfferEnded()) {
    manager_.events().Record(
        VirtualNode::kKind, node.meta,
        {kube::Event::Type::kWarning, "OfferEnded", "Draining",
         "Its offer has ended, so it takes no new pods. Those that run may finish until " +
             api::FormatTime(until)});
  }
  co_return written;
}

kube::Task<Result<>> OfferController::TearDown(NodeWriter* writer, std::string cluster_id) {
  const VirtualNode node = *writer->node();
  OfferPtr owner;
  for (const OfferPtr& offer : Offers()) {
    if (offer->meta.uid == node.offer_uid()) owner = offer;
  }
  if (owner) peers_.Follow(*owner, *Policy());
  const virtual_kubelet::Kubelet& kubelet =
      Direct(cluster_id, owner.get(), node.meta, /*accepting=*/false);
  const std::optional<Time> until = owner ? TimeToFinish(node, *owner) : std::nullopt;
  if (until && kubelet.MayHaveLivePods()) co_return co_await WindDown(writer, cluster_id, *until);
  const bool twins_remain = kubelet.MayHaveTwins();

  Result<> outcome = co_await WriteNode(writer, Draining(node, Now()));
  if (outcome) outcome = co_await writer->RemoveWhatIsDue(twins_remain);
  if (writer->node() || !twins_remain) co_return outcome;

  const std::string warning = fmt::format(
      "Node {} is removed, but its peer may still have twins. They go if it answers within {}h",
      node.meta.name, std::chrono::floor<std::chrono::hours>(kLongestSweep).count());
  spdlog::warn("{}", warning);
  manager_.events().Record(VirtualNode::kKind, node.meta,
                           {kube::Event::Type::kWarning, "TwinsLeftBehind", "Draining", warning});
  co_return outcome;
}

kube::Task<Result<>> OfferController::WriteNode(NodeWriter* writer, VirtualNode wanted) {
  wanted.status.address = kubelets_.address().host;
  wanted.status.port = kubelets_.address().port;
  // `kubeadm upgrade` stops at a node with no version, or with an old one.
  const std::string& version = manager_.server_version().text;
  if (!version.empty()) wanted.status.kubelet_version = version;
  return writer->Write(std::move(wanted));
}

virtual_kubelet::Kubelet& OfferController::Direct(const std::string& cluster_id,
                                                  const api::Offer* offer,
                                                  const api::ObjectMeta& node, bool accepting) {
  const PeerMonitor::Link link = peers_.LinkTo(cluster_id, /*for_teardown=*/!accepting);
  virtual_kubelet::Orders orders{.probed = link.probed,
                                 .peer = link.client,
                                 .accepting = accepting,
                                 .node = node,
                                 .patience = Policy()->spec.unschedulable_timeout,
                                 .on_news = [this, cluster_id] { clusters_.Enqueue(cluster_id); }};
  if (offer != nullptr) {
    orders.offer_ends = offer->spec.expires_at;
    orders.terms = offer->spec.terms;
    orders.placement = offer->spec.placement;
  }
  virtual_kubelet::Kubelet& kubelet = kubelets_.Start(cluster_id);
  kubelet.Obey(std::move(orders));
  return kubelet;
}

// A kubelet outlives its node for as long as it may have twins to remove.
void OfferController::SweepOrForget(const std::string& cluster_id) {
  const Time deadline = sweep_deadlines_.emplace(cluster_id, Now() + kLongestSweep).first->second;
  if (kubelets_.Find(cluster_id) != nullptr && Now() < deadline &&
      Direct(cluster_id, nullptr, {}, /*accepting=*/false).MayHaveTwins()) {
    clusters_.EnqueueAt(cluster_id, Now() + kHeartbeatInterval);
    return;
  }
  kubelets_.Stop(cluster_id);
  peers_.Forget(cluster_id);
  sweep_deadlines_.erase(cluster_id);
}

kube::Task<Result<kube::Requeue>> OfferController::ReconcilePolicy() {
  const PolicyPtr policy = policies_.Find(kPolicyKey);
  if (!policy) co_return kube::kDone;
  RefreshAcceptances();
  api::OfferPolicy::Status status = StatusOf(*policy, acceptances_, Now());
  const Result<> written =
      co_await WritePolicyStatus(&manager_.client(), policy.get(), std::move(status));
  co_return written.map([] { return kube::kDone; });
}

}  // namespace berth::offer
