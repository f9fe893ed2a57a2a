#include "controllers/virtual_kubelet/plan.h"

#include "api/offloading.h"

namespace berth::virtual_kubelet {
namespace {

using Action = Step::Action;

const Cause kDeletedAtHome{"Deleted", "The pod was deleted before it finished"};

// How long past its grace a twin may stay before its node is taken for dead.
constexpr Duration kTimeToEnd = std::chrono::seconds(30);

std::optional<std::string> WhyNotOffloadable(const HomePod& pod, const Circumstances& c) {
  if (!c.namespace_offloads) {
    return fmt::format("its namespace is not labelled {}=true", api::kOffloadKey);
  }
  if (pod.stays_home) return pod.stays_home;
  if (c.stays_home) return c.stays_home;
  for (const HomePod::Container& container : pod.containers) {
    for (const api::Resources* amounts : {&container.requests, &container.limits}) {
      if (const auto bound = c.limits.container.Check(*amounts)) {
        return fmt::format("the offer allows its container {} {}", container.name, *bound);
      }
    }
  }
  return std::nullopt;
}

// Only a pod whose controller would place it anew is given up. A DaemonSet's would come straight
// back.
std::optional<Time> WhenToGiveUp(const HomePod& pod, const PodStatus& status,
                                 const Circumstances& c) {
  const api::Condition* offloaded = status.Find(kOffloaded);
  const bool stuck =
      offloaded != nullptr &&
      (offloaded->reason == kTwinUnschedulable || offloaded->reason == kPeerRefused ||
       offloaded->reason == kNotOffloadable || offloaded->reason == kOfferEnded);
  const bool replaceable = pod.meta.controller && pod.meta.controller->kind != "DaemonSet";
  if (!stuck || !replaceable || c.patience == Duration::zero()) return std::nullopt;
  return offloaded->last_transition + c.patience;
}

Cause CauseIn(const PodStatus& status) {
  return {status.Find(kOffloaded)->reason, status.Find(kOffloaded)->message};
}

// A twin that has finished stays for as long as its home pod, for its logs. Its copies don't.
Step AfterItsEnd(const HomePod& pod, const Twin* twin) {
  const bool twin_runs = twin != nullptr && !twin->status.finished();
  if (twin != nullptr && !twin->meta.deleted && (pod.meta.deleted || twin_runs)) {
    return {pod.status, Action::kDeleteTwin};
  }
  if (twin != nullptr && !twin->meta.deleted) return {pod.status, Action::kDeleteCopies};
  const bool removable = pod.meta.deleted && !pod.released && !twin_runs;
  return {pod.status, removable ? Action::kRemovePod : Action::kNone};
}

// Nothing has run, so the pod can end without a word from the peer.
Step BeforeItIsSent(const HomePod& pod, const Twin* twin, const Circumstances& c) {
  if (pod.meta.deleted) return {Ended(pod, kDeletedAtHome, c.now)};
  Step step{pod.status};
  if (const auto why = WhyNotOffloadable(pod, c)) {
    step.status = Waiting(pod, {kNotOffloadable, "The pod cannot leave, as " + *why}, c.now);
  } else if (!c.accepting) {
    step.status = Waiting(pod, {kOfferEnded, "The node's offer has ended"}, c.now);
  } else if (!c.reachable) {
    step.status = Waiting(pod, {"PeerUnreachable", "The node's peer is not ready"}, c.now);
  } else if (twin == nullptr) {
    step.action = Action::kCreateTwin;
  } else if (!twin->meta.deleted) {
    step.action = Action::kSend;
  }
  step.again = WhenToGiveUp(pod, step.status, c);
  if (step.again && *step.again <= c.now) return {Ended(pod, CauseIn(step.status), c.now)};
  return step;
}

// A twin that is deleted after it has finished is only being tidied away.
bool IsCutShort(const HomePod& pod, const Twin& twin) {
  if (!twin.meta.deleted || pod.status.reason == kTwinUnschedulable) return false;
  if (pod.status.Find(kOffloaded)->reason == kTwinLost) return true;
  return !pod.meta.deleted && (!twin.status.finished() || twin.status.Has("DisruptionTarget"));
}

// By a second delete. A twin always gets a second, as no grace at all would force it.
bool GraceWasShortened(const HomePod& pod, const Twin& twin) {
  return pod.grace && twin.grace > std::max<Duration>(*pod.grace, std::chrono::seconds(1));
}

// A twin on a dead node never ends. Its pod is deleted as it would be from a dead node at home, so
// that its controller may replace it. Failing it would claim that it has stopped.
Step WhileItIsCutShort(const HomePod& pod, const Twin& twin, Time now) {
  Step step{CutShort(pod, twin, now)};
  if (step.status.finished()) return step;
  if (GraceWasShortened(pod, twin)) return {step.status, Action::kDeleteTwin};
  if (pod.meta.deleted) return step;
  const Time overdue = *twin.meta.deleted + kTimeToEnd;
  if (now < overdue) return {step.status, Action::kNone, overdue};
  MarkDisrupted(step.status, CauseIn(step.status), now);
  return {step.status, Action::kDeletePod};
}

PodStatus AfterItsTwinWent(const HomePod& pod, const Twin* departed, Time now) {
  if (departed != nullptr && departed->status.finished() && IsCutShort(pod, *departed)) {
    return CutShort(pod, *departed, now);
  }
  if (departed != nullptr && departed->status.finished()) return Mirrored(pod, *departed, now);
  if (pod.meta.deleted) return Ended(pod, kDeletedAtHome, now);
  if (pod.status.reason == kTwinUnschedulable) return Ended(pod, CauseIn(pod.status), now);
  return Ended(pod, {kTwinLost, "The pod's twin was removed from the peer's cluster"}, now);
}

Step BesideItsTwin(const HomePod& pod, const Twin& twin, const Circumstances& c) {
  if (IsCutShort(pod, twin)) return WhileItIsCutShort(pod, twin, c.now);
  Step step{Mirrored(pod, twin, c.now)};
  if (twin.status.finished()) return step;
  if (twin.meta.deleted && !GraceWasShortened(pod, twin)) return step;
  if (pod.meta.deleted) return {step.status, Action::kDeleteTwin};
  if (twin.gated) return {step.status, c.awaits_its_gang ? Action::kNone : Action::kUngate};
  step.again = WhenToGiveUp(pod, step.status, c);
  if (step.again && *step.again <= c.now) return {step.status, Action::kRecallTwin};
  // Once a namespace has opted out, its pods run on, but nothing more of it leaves.
  if (c.namespace_offloads) step.action = Action::kRefresh;
  return step;
}

}  // namespace

Step NextStep(const HomePod& pod, const Twin* twin, const Twin* departed, const Circumstances& c) {
  if (pod.status.finished()) return AfterItsEnd(pod, twin);
  if (!pod.sent()) return BeforeItIsSent(pod, twin, c);
  if (!c.reachable) return {OutOfTouch(pod, c.now)};
  if (twin == nullptr) return {AfterItsTwinWent(pod, departed, c.now)};
  return BesideItsTwin(pod, *twin, c);
}

}  // namespace berth::virtual_kubelet
