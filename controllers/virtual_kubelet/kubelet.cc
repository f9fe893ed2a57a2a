#include "controllers/virtual_kubelet/kubelet.h"

#include <algorithm>
#include <ranges>

#include "api/offer.h"
#include "api/offloading.h"
#include "controllers/virtual_kubelet/bill.h"

namespace berth::virtual_kubelet {
namespace {

constexpr int kPodsAtOnce = 8;
constexpr Duration kSyncPoll = std::chrono::milliseconds(100);

constexpr const char* kAllOrphans = "*";  // In the work queue, in place of a twin's name.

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
  if (orders.peer != orders_.peer) {
    if (remote_) {
      had_twins_ = remote_->KnowsOfTwins() || (had_twins_ && !remote_->twins().Synced());
      std::exchange(remote_, nullptr)->Close();
    }
    if (orders.peer) {
      remote_ = std::make_shared<Remote>(manager_.loop(), orders.peer, origin_);
      remote_->twins().OnChange([this](const auto& old, const auto& now) { OnTwin(old, now); });
      tasks_.Spawn(Remote::Run(remote_));
    }
  }
  const auto gist = [](const Orders& it) {
    return std::tie(it.probed, it.peer, it.accepting, it.patience, it.terms.limits);
  };
  if (gist(orders) != gist(orders_)) {
    for (const std::string& name : by_twin_name_ | std::views::keys) work_.Enqueue(name);
  }
  orders_ = std::move(orders);
}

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
    if (pod->sent() && pod->status.phase == "Running") bill.AddPod(pod->meta.ns, pod->requests);
  }
  const journal::Levels levels = bill.Itemise(cluster_id_, orders_.terms.prices);
  journal_.Meter(api::VirtualNodeName(cluster_id_), levels);
  for (const journal::Level& level : levels) {
    manager_.metrics()
        .Counter("berth_offload_cost_total", "What running pods have cost, at the offer's prices.",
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

Circumstances Kubelet::CircumstancesOf(const HomePod& pod, bool reachable) const {
  const auto ns = namespaces_.Find(pod.meta.ns);
  std::optional<std::string> stays_home;
  if (const auto ties = NetworkTiesOf(pod); !ties.empty()) {
    stays_home = ties.front().Reason();
  } else if (!api::PlacementAtPeer(pod.placement, orders_.node, orders_.placement.node_selector)) {
    stays_home = api::kNoPeerNodeMatches;
  }
  return {.namespace_offloads = ns && api::NamespaceOffloads(ns->meta.labels),
          .stays_home = std::move(stays_home),
          .accepting = orders_.accepting,
          .reachable = reachable,
          .limits = orders_.terms.limits,
          .patience = orders_.patience,
          .now = Now()};
}

TwinSpec Kubelet::TwinSpecFor(const HomePod& pod) const {
  return TwinSpecOf(pod, orders_.placement, origin_, orders_.node);
}

std::vector<api::NetworkTie> Kubelet::NetworkTiesOf(const HomePod& pod) const {
  return api::NetworkTiesOf(pod.meta, network_.In<api::Service>(pod.meta.ns),
                            network_.In<api::NetworkPolicy>(pod.meta.ns));
}

// Recalling a pod that runs would lose its work, so that is left to its owner.
void Kubelet::WarnOfLateTies(const HomePod& pod, std::set<std::string>& warned) {
  const auto warn = [&](const api::Kind& kind, const api::ObjectMeta& object, std::string note) {
    manager_.events().Record(
        kind, object,
        {kube::Event::Type::kWarning, "SelectsOffloadedPod", "Offloading", std::move(note)});
  };
  for (const api::NetworkTie& tie : NetworkTiesOf(pod)) {
    if (!warned.insert(tie.object->uid).second) continue;
    warn(HomePod::kKind, pod.meta,
         fmt::format("{}, to no effect while it runs in cluster {}. A new pod would stay at home",
                     tie.Reason(), cluster_id_));
    warn(*tie.kind, *tie.object,
         fmt::format("It has no effect on the pods that it selects on node {}, which run in "
                     "another cluster. New pods stay at home",
                     api::VirtualNodeName(cluster_id_)));
  }
}

kube::Task<Result<kube::Requeue>> Kubelet::Reconcile(std::string name) {
  // A list that is still on its way must never be taken for an empty one.
  if (!orders_.probed || !pods_.Synced()) co_return Now() + kSyncPoll;
  const std::shared_ptr<Remote> remote = remote_;
  if (name == kAllOrphans) co_return co_await SweepAll(remote.get());
  if (!by_twin_name_.contains(name)) co_return co_await Sweep(name, remote.get());
  const HomePtr pod = by_twin_name_.at(name);
  if (pod->sent() && !pod->status.finished()) WarnOfLateTies(*pod, warned_[name]);

  Result<TwinPtr> twin;
  if (remote && pod->sent() && !pod->status.finished()) {
    twin = co_await remote->Find(name);
    if (!twin) co_return Fail("{}", PeerFailure("find the twin", twin.error()).message);
  } else if (remote) {
    twin = remote->Cached(name);
  }
  const TwinPtr* departed = api::Find(departed_, name);
  const Step step = NextStep(*pod, twin->get(), departed != nullptr ? departed->get() : nullptr,
                             CircumstancesOf(*pod, remote != nullptr));
  // Neither an original nor the namespace is watched, so a live pod is looked at now and then.
  if (!step.status.finished()) work_.EnqueueAt(name, Now() + kCopyInterval);
  if (step.again) work_.EnqueueAt(name, *step.again);

  Result<> outcome = co_await Report(pod, step.status);
  if (outcome) outcome = co_await Act(step.action, pod, *twin, remote.get());
  if (!outcome && !kube::IsStale(outcome.error())) co_return Fail(outcome.error());
  co_return kube::kDone;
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

kube::Task<Result<>> Kubelet::Act(Step::Action action, HomePtr pod, TwinPtr twin, Remote* remote) {
  switch (action) {
    case Step::Action::kNone:
      break;
    case Step::Action::kCreateTwin:
      co_return co_await CreateTwin(pod, remote);
    case Step::Action::kSend:
      co_return co_await Send(pod, twin, remote);
    case Step::Action::kUngate:
      co_return kube::DoneOrStale(co_await remote->Ungate(*twin));
    case Step::Action::kRefresh:
      co_return co_await Refresh(pod, twin, remote);
    case Step::Action::kDeleteCopies: {
      const TwinSpec twin_spec = TwinSpecFor(*pod);
      co_return co_await copier_.Remove(remote->client().get(), twin.get(), twin_spec.sources);
    }
    case Step::Action::kDeleteTwin: {
      // The peer counts a second grace from the first delete, as our API server does.
      std::optional<Duration> grace = pod->grace;
      if (pod->meta.deleted && !twin->meta.deleted) grace = *pod->meta.deleted - Now();
      co_return kube::DoneOrStale(co_await remote->Delete(*twin, grace));
    }
    case Step::Action::kRecallTwin:
      co_return kube::DoneOrStale(co_await remote->DeleteIfUnchanged(*twin));
    case Step::Action::kDeletePod:
    case Step::Action::kRemovePod: {
      const kube::Target target(HomePod::kKind, pod->meta);
      const std::string options = action == Step::Action::kRemovePod
                                      ? kube::DeleteOnly(pod->meta.uid, 0)
                                      : kube::DeleteOnly(pod->meta.uid);
      co_return kube::DoneOrStale(co_await manager_.client().Delete(target, options));
    }
  }
  co_return Result<>();
}

kube::Task<Result<>> Kubelet::CreateTwin(HomePtr pod, Remote* remote) {
  const TwinSpec twin_spec = TwinSpecFor(*pod);
  Result<> made = co_await remote->CheckNothingIsDropped(twin_spec.pod);
  if (made) {
    const Result<std::string> reply = co_await remote->Create(TwinName(pod->meta), twin_spec.pod);
    if (!reply) made = Fail(reply.error());
  }
  if (made || made.error().code == kube::kConflict) co_return Result<>();
  const Cause cause = PeerFailure("create the twin", made.error());
  co_return co_await Postpone(pod, cause);
}

kube::Task<Result<>> Kubelet::Send(HomePtr pod, TwinPtr twin, Remote* remote) {
  const TwinSpec twin_spec = TwinSpecFor(*pod);
  const std::optional<Cause> obstacle =
      co_await copier_.Sync(remote->client().get(), pod.get(), twin.get(), twin_spec.sources);
  if (obstacle) co_return co_await Postpone(pod, *obstacle);
  const PodStatus sent = Mirrored(*pod, *twin, Now());
  co_return co_await Report(pod, sent);
}

kube::Task<Result<>> Kubelet::Refresh(HomePtr pod, TwinPtr twin, Remote* remote) {
  const TwinSpec twin_spec = TwinSpecFor(*pod);
  const std::optional<Cause> obstacle =
      co_await copier_.Sync(remote->client().get(), pod.get(), twin.get(), twin_spec.sources);
  if (obstacle) {
    manager_.events().Record(
        HomePod::kKind, pod->meta,
        {kube::Event::Type::kWarning, obstacle->reason, "Offloading", obstacle->message});
  }
  if (api::Get(twin->meta.annotations, kRevisionKey) == twin_spec.revision) co_return Result<>();
  co_return kube::DoneOrStale(co_await remote->Patch(*twin, UpdateFor(twin_spec, *twin)));
}

// Says why on the pod, and fails, so that it is tried again.
kube::Task<Result<>> Kubelet::Postpone(HomePtr pod, Cause cause) {
  const PodStatus waiting = Waiting(*pod, cause, Now());
  // Each write wakes the pod again, and a peer's words can differ every time.
  Time& last_told = postponed_[TwinName(pod->meta)];
  if (waiting.reason != pod->status.reason || last_told + kCopyInterval <= Now()) {
    last_told = Now();
    const Result<> reported = co_await Report(pod, waiting);
    if (!reported) co_return reported;
  }
  co_return Fail("pod {}: {}", pod->meta.Key(), waiting.message);
}

kube::Task<Result<>> Kubelet::Report(HomePtr pod, PodStatus status) {
  if (status == pod->status) co_return Result<>();
  const kube::Target target(HomePod::kKind, pod->meta, "status");
  const Result<std::string> reply = co_await manager_.client().Patch(
      target, kube::PatchType::kStrategic, EncodeStatusPatch(*pod, status));
  if (!reply) co_return Fail(reply.error());

  const api::Condition* old = pod->status.Find(kOffloaded);
  const api::Condition* now = status.Find(kOffloaded);
  if (now != nullptr && (old == nullptr || old->reason != now->reason) && !pod->meta.deleted) {
    const auto type =
        now->reason == "Sent" ? kube::Event::Type::kNormal : kube::Event::Type::kWarning;
    manager_.events().Record(HomePod::kKind, pod->meta,
                             {type, now->reason, "Offloading", now->message});
  }
  co_return Result<>();
}

}  // namespace berth::virtual_kubelet
