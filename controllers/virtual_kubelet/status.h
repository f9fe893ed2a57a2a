#pragma once

// What a home pod's status should be. Each function returns the pod's own if nothing is new, and
// leaves alone the conditions that are others'.

#include <string>

#include "controllers/virtual_kubelet/pods.h"

namespace berth::virtual_kubelet {

// Reasons of the condition kOffloaded that the plan depends on.
inline constexpr const char* kTwinUnschedulable = "TwinUnschedulable";
inline constexpr const char* kTwinLost = "TwinLost";
inline constexpr const char* kPeerRefused = "PeerRefused";
inline constexpr const char* kOfferEnded = "OfferEnded";
inline constexpr const char* kNotOffloadable = "NotOffloadable";

// Why a pod has not been sent, or why it ended.
struct Cause {
  std::string reason;
  std::string message;
};

PodStatus Waiting(const HomePod& pod, const Cause& cause, Time now);

// The twin's status, and that the pod has been sent.
PodStatus Mirrored(const HomePod& pod, const Twin& twin, Time now);

// For a twin that the peer has deleted while it ran. However it then exits, its work is not done.
PodStatus CutShort(const HomePod& pod, const Twin& twin, Time now);

// With these ephemeral containers ended, so that `kubectl debug` stops waiting for them.
PodStatus DebuggingRefused(const HomePod& pod, const std::vector<std::string>& containers,
                           const Cause& cause);

// Not Ready, since nothing is known of the twin.
PodStatus OutOfTouch(const HomePod& pod, Time now);

// Failed, with no container left running.
PodStatus Ended(const HomePod& pod, const Cause& cause, Time now);

// Says, for a Job's podFailurePolicy, that the pod is not at fault for its end.
void MarkDisrupted(PodStatus& status, const Cause& cause, Time now);

}  // namespace berth::virtual_kubelet
