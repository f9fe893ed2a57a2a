#include "controllers/virtual_kubelet/status.h"

#include <algorithm>

#include "api/codec/meta.h"
#include "api/time.h"
#include "base/text.h"

namespace berth::virtual_kubelet {
namespace {

// A peer's words end up on people's terminals.
std::string Tamed(std::string_view text) { return Printable(Truncate(text, 1024)); }

// Its time is that of the last change of reason, which is what timeouts count from.
void SetOffloaded(PodStatus& status, bool sent, const Cause& cause, Time now) {
  std::erase_if(status.conditions, [&](const api::Condition& it) {
    return it.type == kOffloaded && it.reason != cause.reason;
  });
  const api::Condition condition{kOffloaded, sent ? "True" : "False", cause.reason, cause.message};
  api::SetCondition(status.conditions, condition, now);
}

void SetNotReady(PodStatus& status, const Cause& cause, Time now) {
  // The node's controller says the same in an outage, and must not be fought over the wording.
  if (!status.Has("Ready")) return;
  api::SetCondition(status.conditions, {"Ready", "False", cause.reason, cause.message}, now);
}

// The peer's admission may have added containers.
std::vector<PodStatus::Container> OwnContainers(const HomePod& pod,
                                                std::vector<PodStatus::Container> statuses) {
  std::erase_if(statuses, [&](const PodStatus::Container& status) {
    return std::ranges::count(pod.containers, status.name, &HomePod::Container::name) == 0;
  });
  return statuses;
}

// One that the peer has refused keeps the status that says so.
void MirrorDebugContainers(const HomePod& pod, const Twin& twin, PodStatus& status) {
  for (const PodStatus::Container& it : twin.status.debug_containers) {
    if (std::ranges::count(pod.debug_containers, it.name) == 0) continue;
    const auto known =
        std::ranges::find(status.debug_containers, it.name, &PodStatus::Container::name);
    (known != status.debug_containers.end() ? *known : status.debug_containers.emplace_back()) = it;
  }
}

void MirrorConditions(const HomePod& pod, const Twin& twin, PodStatus& status, Time now) {
  const auto closed_gate = std::ranges::find_if_not(
      pod.readiness_gates, [&](const std::string& gate) { return status.Has(gate); });
  for (const std::string type : {"PodReadyToStartContainers", "Initialized", "ContainersReady",
                                 "Ready", "DisruptionTarget"}) {
    const api::Condition* remote = twin.status.Find(type);
    if (remote == nullptr) continue;
    api::Condition condition{type, remote->IsTrue() ? "True" : "False", Tamed(remote->reason),
                             Tamed(remote->message)};
    if (type == "Ready" && remote->IsTrue() && closed_gate != pod.readiness_gates.end()) {
      condition = {type, "False", "ReadinessGatesNotReady",
                   fmt::format("the condition {} is not True", *closed_gate)};
    }
    api::SetCondition(status.conditions, std::move(condition), now);
  }
}

PodStatus MirroredAs(const HomePod& pod, const Twin& twin, const Cause& cause, Time now) {
  PodStatus status = pod.status;
  if (twin.status.finished() || twin.status.phase == "Running") status.phase = twin.status.phase;
  status.reason = Tamed(twin.status.reason);
  status.message = Tamed(twin.status.message);
  if (!status.started) status.started = twin.status.started;
  status.init_containers = OwnContainers(pod, twin.status.init_containers);
  status.containers = OwnContainers(pod, twin.status.containers);
  MirrorDebugContainers(pod, twin, status);
  if (!twin.status.remote_node.empty()) status.remote_node = twin.status.remote_node;
  MirrorConditions(pod, twin, status, now);
  SetOffloaded(status, true, cause, now);
  return status;
}

}  // namespace

PodStatus Waiting(const HomePod& pod, const Cause& cause, Time now) {
  PodStatus status = pod.status;
  status.reason = cause.reason;
  status.message = Tamed(cause.message);
  SetOffloaded(status, false, {status.reason, status.message}, now);
  return status;
}

PodStatus Mirrored(const HomePod& pod, const Twin& twin, Time now) {
  const api::Condition* scheduled = twin.status.Find("PodScheduled");
  if (scheduled == nullptr || scheduled->IsTrue() || scheduled->reason != "Unschedulable") {
    return MirroredAs(
        pod, twin, {"Sent", fmt::format("Its twin is pod {} of the peer", Tamed(twin.meta.Key()))},
        now);
  }
  const Cause cause{kTwinUnschedulable,
                    "The peer cannot place its twin: " + Tamed(scheduled->message)};
  PodStatus status = MirroredAs(pod, twin, cause, now);
  status.reason = cause.reason;
  status.message = cause.message;
  return status;
}

PodStatus CutShort(const HomePod& pod, const Twin& twin, Time now) {
  const Cause cause{kTwinLost, "The pod's twin was removed from the peer's cluster"};
  // A disruption budget must not count on it while it stops.
  Twin stopping = twin;
  api::SetCondition(stopping.status.conditions, {"Ready", "False", cause.reason, cause.message},
                    now);
  HomePod mirrored = pod;
  mirrored.status = MirroredAs(pod, stopping, cause, now);
  return twin.status.finished() ? Ended(mirrored, cause, now) : mirrored.status;
}

PodStatus DebuggingRefused(const HomePod& pod, const std::vector<std::string>& containers,
                           const Cause& cause) {
  PodStatus status = pod.status;
  for (const std::string& name : containers) {
    status.debug_containers.push_back(
        {.name = name,
         .terminated = true,
         .state = fmt::format(R"({{"terminated":{{"exitCode":1,"message":{},"reason":"{}"}}}})",
                              codec::DumpString(Tamed(cause.message)), cause.reason),
         .last_state = "{}"});
  }
  return status;
}

PodStatus OutOfTouch(const HomePod& pod, Time now) {
  PodStatus status = pod.status;
  SetNotReady(status, {"PeerUnreachable", "The peer that runs the pod does not answer"}, now);
  return status;
}

PodStatus Ended(const HomePod& pod, const Cause& cause, Time now) {
  PodStatus status = pod.status;
  status.phase = "Failed";
  status.reason = cause.reason;
  status.message = cause.message;
  SetOffloaded(status, pod.sent(), cause, now);
  SetNotReady(status, {"PodFailed", ""}, now);
  api::SetCondition(status.conditions, {"ContainersReady", "False", "PodFailed"}, now);
  if (!pod.meta.deleted) MarkDisrupted(status, cause, now);
  for (auto* containers : {&status.init_containers, &status.containers, &status.debug_containers}) {
    for (PodStatus::Container& container : *containers) {
      container.ready = container.started = false;
      if (std::exchange(container.terminated, true)) continue;
      // As a kubelet reports a container that it has lost.
      container.state = fmt::format(
          R"({{"terminated":{{"exitCode":137,"reason":"ContainerStatusUnknown","finishedAt":"{}"}}}})",
          api::FormatTime(now));
    }
  }
  return status;
}

void MarkDisrupted(PodStatus& status, const Cause& cause, Time now) {
  if (status.Has("DisruptionTarget")) return;
  api::SetCondition(status.conditions, {"DisruptionTarget", "True", cause.reason, cause.message},
                    now);
}

}  // namespace berth::virtual_kubelet
