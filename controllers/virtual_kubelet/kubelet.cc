#include "controllers/virtual_kubelet/kubelet.h"

#include <algorithm>
#include <ranges>

#include "api/gang.h"
#include "api/offer.h"
#include "api/offloading.h"
#include "api/peer_hold.h"
#include "controllers/virtual_kubelet/bill.h"

namespace berth::virtual_kubelet {
namespace {

constexpr int kPodsAtOnce = 8;
constexpr Duration kSyncPoll = std::chrono::milliseconds(100);

constexpr Duration kMemoryOfARefusal = std::chrono::minutes(30);

// In the work queue, in place of a twin's name.
constexpr const char* kAllOrphans = "*";
constexpr const char* kAllBudgets = "*budgets";
constexpr std::string_view kHoldPrefix = "hold/";

std::string KeyOfHold(std::string_view uid) { return fmt::format("{}{}", kHoldPrefix, uid); }

}  // namespace

Kubelet::Kubelet(kube::Manager& manager, journal::Sink& sink, const scheduler::Catalog& network,
                 std::string cluster_id, std::string origin)
    : manager_(manager),
      journal_(sink),
      namespaces_(manager.Shared<api::Namespace>()),
      network_(network),
      cluster_id_(std::move(cluster_id)),
      origin_(std::move(origin)),
      pods_(manager.client(), {.fields = "spec.nodeName=" + api::VirtualNodeName(cluster_id_)}),
      holds_(manager.client(), api::VirtualNodeName(cluster_id_)),
      copier_(manager.client()),
      tenancies_{manager.metrics().Let("peer", cluster_id_),
                 manager.metrics().Let("controller", "kubelet/" + cluster_id_)},
      up_gauge_(manager.metrics().Gauge("berth_peer_up", "1 while the peer answers.",
                                        {{"peer", cluster_id_}})),
      twins_gauge_(manager.metrics().Gauge("berth_peer_twins", "Twins in sight at the peer.",
                                           {{"peer", cluster_id_}})),
      work_(manager.loop(), manager.metrics(), "kubelet/" + cluster_id_, kPodsAtOnce,
            [this](std::string name) { return Reconcile(std::move(name)); }),
      tasks_(manager.loop()) {
  pods_.OnChange([this](const HomePtr& old, const HomePtr& now) { OnHomePod(old, now); });
  for (const auto& it : manager.Shared<api::Reservation>().objects() | std::views::values)
    OnReservationChange(nullptr, it);
}

kube::Task<> Kubelet::Run(std::shared_ptr<Kubelet> self) {
  if (!self->stopped_) {
    self->tasks_.Spawn(self->pods_.Run());
    self->tasks_.Spawn(self->work_.Run());
  }
  co_await self->tasks_.Join();
}

void Kubelet::Stop() {
  Obey({});
  Account(Now());
  journal_.Meter(api::VirtualNodeName(cluster_id_), {});
  stopped_ = true;
  tasks_.Cancel();
}

void Kubelet::Obey(Orders orders) {
  const bool is_relinked =
      orders.peer != orders_.peer || orders.terms.takes_holds != orders_.terms.takes_holds;
  if (is_relinked) Link(orders);
  // An owner that is not the twins' own namespace would have them collected.
  if (!orders.peer || orders.peer->config().ns != orders.placement.ns) orders.placement.ns.clear();
  const auto gist = [](const Orders& it) {
    return std::tie(it.probed, it.accepting, it.patience, it.terms.limits, it.placement);
  };
  const bool is_news = is_relinked || gist(orders) != gist(orders_);
  if (is_news) {
    for (const std::string& name : by_twin_name_ | std::views::keys) work_.Enqueue(name);
    work_.Enqueue(kAllBudgets);
  }
  if (is_news || orders.offer_ends != orders_.offer_ends) {
    for (const std::string& uid : holds_.Uids()) work_.Enqueue(KeyOfHold(uid));
  }
  orders_ = std::move(orders);
}

void Kubelet::Link(const Orders& orders) {
  if (remote_) {
    had_twins_ = remote_->KnowsOfTwins() || (had_twins_ && !remote_->twins().Synced());
    std::exchange(remote_, nullptr)->Close();
  }
  if (!orders.peer) return;
  remote_ =
      std::make_shared<Remote>(manager_.loop(), orders.peer, origin_, orders.terms.takes_holds);
  remote_->twins().OnChange([this](const auto& old, const auto& now) { OnTwin(old, now); });
  // Those that the first list brings may have been passed on before.
  remote_->events().OnChange(
      [this, &events = remote_->events()](const auto& /*old*/, const auto& now) {
        if (now && events.Synced()) OnTwinEvent(*now);
      });
  remote_->holds().OnChange([this](const auto& old, const auto& now) {
    work_.Enqueue(KeyOfHold(api::Get((now ? now : old)->meta.labels, api::kPeerHoldLabel)));
  });
  tasks_.Spawn(Remote::Run(remote_));
}

void Kubelet::OnBudgetChange() { work_.EnqueueAt(kAllBudgets, Now() + kSyncPoll); }

void Kubelet::OnReservationChange(const PeerHolds::ReservationPtr& old,
                                  const PeerHolds::ReservationPtr& now) {
  if (holds_.OnHomeChange(old, now)) work_.Enqueue(KeyOfHold((now ? now : old)->meta.uid));
}

std::set<uint64_t> Kubelet::RefusedShapes() {
  std::erase_if(refused_shapes_,
                [](const auto& it) { return it.second + kMemoryOfARefusal < Now(); });
  const auto shapes = refused_shapes_ | std::views::keys;
  return {shapes.begin(), shapes.end()};
}

bool Kubelet::MayHaveLivePods() const { return !pods_.Synced() || !LivePods().empty(); }

void Kubelet::OnNetworkChange(const std::string& ns) {
  for (const auto& [name, pod] : by_twin_name_) {
    if (pod->meta.ns == ns && !pod->status.finished()) work_.Enqueue(name);
  }
}

bool Kubelet::MayHaveTwins() const {
  if (remote_) return !remote_->twins().Synced() || remote_->KnowsOfTwins();
  return !orders_.probed || had_twins_;
}

std::optional<Whereabouts> Kubelet::Locate(const std::string& pod_key) const {
  const HomePtr pod = pods_.Find(pod_key);
  if (!pod || !pod->sent()) return std::nullopt;
  return Whereabouts{api::VirtualNodeName(cluster_id_), TwinName(pod->meta), orders_.peer};
}

std::map<std::string, Kubelet::HomePtr> Kubelet::LivePods() const {
  std::map<std::string, HomePtr> live = by_twin_name_;
  std::erase_if(live,
                [](const auto& it) { return !it.second->sent() || it.second->status.finished(); });
  return live;
}

void Kubelet::Account(Time now) {
  copier_.DropOldReadings(now);
  const double hours = std::max(0.0, Seconds(now - std::exchange(accounted_, now))) / 3600;
  Bill bill;
  for (const HomePtr& pod : by_twin_name_ | std::views::values) {
    if (pod->sent() && pod->status.phase == "Running")
      bill.AddPod(pod->meta.ns, pod->requests,
                  api::Claim::Of(pod->meta.annotations).value_or(api::Claim()).reservation_name);
  }
  holds_.AddIdleRoomTo(bill);
  const journal::Levels levels = bill.Itemise(cluster_id_, orders_.terms.prices);
  journal_.Meter(api::VirtualNodeName(cluster_id_), levels);
  for (const journal::Level& level : levels) {
    manager_.metrics()
        .Counter("berth_offload_cost_total",
                 "What running pods and idle holds have cost, at the offer's prices.",
                 {{"peer", cluster_id_}, {"namespace", level.ns}})
        .Increment(level.hourly_cost * hours);
  }
  up_gauge_.Set(remote_ ? 1 : 0);
  twins_gauge_.Set(remote_ ? static_cast<double>(remote_->twins().objects().size()) : 0);
}

void Kubelet::OnHomePod(const HomePtr& old, const HomePtr& now) {
  const std::string name = TwinName((now ? now : old)->meta);
  if (now) {
    by_twin_name_[name] = now;
    had_twins_ = had_twins_ || now->sent();
  } else {
    by_twin_name_.erase(name);
  }
  work_.Enqueue(name);
  TrackGang(name, old, now);
  OnBudgetChange();
  if (const std::string hold = (now ? now : old)->hold_uid(); !hold.empty())
    work_.Enqueue(KeyOfHold(hold));
  if (!orders_.accepting && (!now || now->status.finished())) orders_.on_news();
}

// No twin of a gang may start while the peer could yet refuse another.
void Kubelet::TrackGang(const std::string& name, const HomePtr& old, const HomePtr& now) {
  const std::string was = old ? api::GangKeyOf(old->meta) : "";
  const bool is_unsent = now && !now->sent() && !now->status.finished() && !now->meta.deleted &&
                         !api::PodAlwaysOffloads(now->meta.annotations);
  const std::string is = is_unsent ? api::GangKeyOf(now->meta) : "";
  if (!is.empty()) unsent_[is].insert(name);
  std::set<std::string>* mates = was != is ? api::Find(unsent_, was) : nullptr;
  if (mates == nullptr || mates->erase(name) == 0 || !mates->empty()) return;
  unsent_.erase(was);
  for (const auto& [mate, pod] : by_twin_name_) {
    if (api::GangKeyOf(pod->meta) == was) work_.Enqueue(mate);
  }
}

void Kubelet::OnTwinEvent(const TwinEvent& event) {
  if (const HomePtr* pod = api::Find(by_twin_name_, event.twin_name))
    manager_.events().Record(HomePod::kKind, (*pod)->meta, event.at_home);
}

void Kubelet::OnTwin(const TwinPtr& old, const TwinPtr& now) {
  const std::string& name = (now ? now : old)->meta.name;
  // A peer can make up names without end, so nothing is kept for those that have no home pod.
  if (pods_.Synced() && !by_twin_name_.contains(name)) {
    if (now && !now->meta.deleted) work_.Enqueue(kAllOrphans);
    return;
  }
  if (!now) departed_[name] = old;
  work_.Enqueue(name);
}

kube::Task<Result<kube::Requeue>> Kubelet::Reconcile(std::string name) {
  // A list that is still on its way must never be taken for an empty one.
  if (!orders_.probed || !pods_.Synced()) co_return Now() + kSyncPoll;
  const std::shared_ptr<Remote> remote = remote_;
  if (name == kAllOrphans) co_return co_await SweepAll(remote.get());
  if (name == kAllBudgets) co_return co_await ReconcileBudgets(remote.get());
  if (name.starts_with(kHoldPrefix))
    co_return co_await ReconcileHold(name.substr(kHoldPrefix.size()), remote.get());
  if (!by_twin_name_.contains(name)) co_return co_await Sweep(name, remote.get());
  co_return co_await ReconcilePod(name, remote.get());
}

kube::Task<Result<kube::Requeue>> Kubelet::ReconcileHold(std::string uid, Remote* remote) {
  if (remote != nullptr && remote->MayKeepHolds() &&
      !(remote->holds().Synced() && remote->twins().Synced()))
    co_return Now() + kSyncPoll;
  const PeerHolds::ReservationPtr home = holds_.AtHome(uid);
  const auto ns = home ? namespaces_.Find(home->meta.ns) : nullptr;
  HoldCircumstances circumstances{.node = orders_.node,
                                  .placement = orders_.placement,
                                  .origin = origin_,
                                  .reachable = remote != nullptr,
                                  .offer_ends = orders_.offer_ends,
                                  .now = Now()};
  circumstances.node.name = api::VirtualNodeName(cluster_id_);
  if (!ns || !api::NamespaceOffloads(ns->meta.labels))
    circumstances.obstacle = "this namespace has not opted in.";
  if (remote != nullptr && !remote->MayKeepHolds()) circumstances.obstacle = "it takes no holds.";
  if (!orders_.accepting) circumstances.obstacle = "its offer has ended.";
  const auto there = remote != nullptr ? remote->CachedHold(RemoteHoldName(uid)) : nullptr;
  std::set<int64_t> outside;
  for (const auto& [name, pod] : by_twin_name_) {
    const std::optional<api::Claim> claim = api::Claim::Of(pod->meta.annotations);
    if (!claim || claim->reservation_uid != uid || pod->status.finished()) continue;
    const TwinPtr twin = remote != nullptr ? remote->Cached(name) : nullptr;
    if (!twin || twin->status.remote_node.empty()) {
      circumstances.waiting_owners += pod->meta.deleted ? 0 : 1;
    } else if (!there ||
               api::Claim::Of(twin->meta.annotations).value_or(api::Claim()).reservation_uid !=
                   there->meta.uid) {
      outside.insert(claim->slot);
    }
  }
  circumstances.slots_outside = std::ssize(outside);
  co_return co_await holds_.Reconcile(uid, remote, circumstances);
}

kube::Task<Result<kube::Requeue>> Kubelet::ReconcileBudgets(Remote* remote) {
  if (remote == nullptr) co_return kube::kDone;
  std::vector<const api::PodDisruptionBudget*> budgets;
  for (const auto& it : manager_.Shared<api::PodDisruptionBudget>().objects() | std::views::values)
    budgets.push_back(it.get());
  BudgetPlan plan = BudgetPlan::Of(LivePods(), budgets);
  for (const std::string& name : by_twin_name_ | std::views::keys) {
    if (api::Get(plan.budget_of_twin, name) != api::Get(budget_of_twin_, name)) work_.Enqueue(name);
  }
  budget_of_twin_ = std::move(plan.budget_of_twin);
  knows_budgets_ = true;
  co_return co_await remote->budgets().Reconcile(std::move(plan.min_available));
}

// The home pod has gone, by force or while the peer was away.
kube::Task<Result<kube::Requeue>> Kubelet::Sweep(std::string name, Remote* remote) {
  departed_.erase(name);
  postponed_.erase(name);
  warned_.erase(name);
  copier_.Forget(name);
  const TwinPtr orphan = remote != nullptr ? remote->Cached(name) : nullptr;
  if (!orphan || orphan->meta.deleted) co_return kube::kDone;
  const Result<> deleted = kube::DoneOrStale(co_await remote->Delete(*orphan));
  co_return deleted.map([] { return kube::kDone; });
}

kube::Task<Result<kube::Requeue>> Kubelet::SweepAll(Remote* remote) {
  if (remote == nullptr) co_return kube::kDone;
  std::vector<std::string> names;
  for (const TwinPtr& twin : remote->twins().objects() | std::views::values) {
    if (!by_twin_name_.contains(twin->meta.name)) names.push_back(twin->meta.name);
  }
  Result<kube::Requeue> outcome = kube::kDone;
  for (const std::string& name : names) {
    if (remote != remote_.get()) break;
    const Result<kube::Requeue> swept = co_await Sweep(name, remote);
    if (!swept) outcome = swept;
  }
  co_return outcome;
}

}  // namespace berth::virtual_kubelet
