// What a Kubelet does with one pod.

#include <algorithm>

#include "api/gang.h"
#include "api/offer.h"
#include "api/offloading.h"
#include "controllers/virtual_kubelet/kubelet.h"

namespace berth::virtual_kubelet {
namespace {

constexpr size_t kMostRefusedShapes = 100;

// A full quota is no fault of the pod's.
bool WouldRefuseItsLike(const Cause& cause) {
  return cause.reason == kPeerRefused && cause.message.find("exceeded quota") == std::string::npos;
}

}  // namespace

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
          .awaits_its_gang = !api::PodAlwaysOffloads(pod.meta.annotations) &&
                             unsent_.contains(api::GangKeyOf(pod.meta)),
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

kube::Task<Result<kube::Requeue>> Kubelet::ReconcilePod(std::string name, Remote* remote) {
  const HomePtr pod = by_twin_name_.at(name);
  if (pod->sent() && !pod->status.finished()) WarnOfLateTies(*pod, warned_[name]);

  Result<TwinPtr> twin;
  if (remote != nullptr && pod->sent() && !pod->status.finished()) {
    twin = co_await remote->Find(name);
    if (!twin) co_return Fail("{}", PeerFailure("find the twin", twin.error()).message);
  } else if (remote != nullptr) {
    twin = remote->Cached(name);
  }
  const TwinPtr* departed = api::Find(departed_, name);
  const Step step = NextStep(*pod, twin->get(), departed != nullptr ? departed->get() : nullptr,
                             CircumstancesOf(*pod, remote != nullptr));
  // Neither an original nor the namespace is watched, so a live pod is looked at now and then.
  if (!step.status.finished()) work_.EnqueueAt(name, Now() + kCopyInterval);
  if (step.again) work_.EnqueueAt(name, *step.again);

  Result<> outcome = co_await Report(pod, step.status);
  if (outcome) outcome = co_await Act(step.action, pod, *twin, remote);
  if (!outcome && !kube::IsStale(outcome.error())) co_return Fail(outcome.error());
  co_return kube::kDone;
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
  if (made && refused_shapes_.erase(pod->shape) != 0) orders_.on_news();
  if (made || made.error().code == kube::kConflict) co_return Result<>();
  const Cause cause = PeerFailure("create the twin", made.error());
  const bool may_note_it =
      refused_shapes_.size() < kMostRefusedShapes || refused_shapes_.contains(pod->shape);
  if (WouldRefuseItsLike(cause) && may_note_it &&
      refused_shapes_.insert_or_assign(pod->shape, Now()).second)
    orders_.on_news();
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
  // One write at a time: each brings the twin back here.
  if (api::Get(twin->meta.annotations, kRevisionKey) != twin_spec.revision)
    co_return kube::DoneOrStale(co_await remote->Patch(*twin, UpdateFor(twin_spec, *twin)));
  const std::string_view budget = knows_budgets_ ? api::Get(budget_of_twin_, twin->meta.name)
                                                 : api::Get(twin->meta.labels, kBudgetLabel);
  if (const std::optional<std::string> upkeep = UpkeepFor(*twin, budget, orders_.placement))
    co_return kube::DoneOrStale(co_await remote->Patch(*twin, *upkeep));
  co_return co_await AddDebugContainers(pod, twin, remote);
}

kube::Task<Result<>> Kubelet::AddDebugContainers(HomePtr pod, TwinPtr twin, Remote* remote) {
  std::vector<std::string> names = pod->debug_containers;
  std::erase_if(names, [&](const std::string& it) {
    return std::ranges::count(twin->debug_containers, it) != 0 ||
           std::ranges::count(pod->status.debug_containers, it, &PodStatus::Container::name) != 0;
  });
  if (names.empty()) co_return Result<>();
  const std::string patch = DebugPatchFor(TwinSpecFor(*pod), names);
  const Result<> added =
      kube::DoneOrStale(co_await remote->Patch(*twin, patch, "ephemeralcontainers"));
  if (added) co_return added;
  const Cause cause = PeerFailure("add the debug container", added.error());
  if (cause.reason != kPeerRefused) co_return Fail("pod {}: {}", pod->meta.Key(), cause.message);
  manager_.events().Record(HomePod::kKind, pod->meta,
                           {kube::Event::Type::kWarning, cause.reason, "Debugging", cause.message});
  const PodStatus refused = DebuggingRefused(*pod, names, cause);
  co_return co_await Report(pod, refused);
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
