#pragma once

#include <string>

#include "api/autoscaling.h"
#include "api/codec/value.h"
#include "api/placement.h"
#include "api/shield_pod.h"

namespace berth::codec {

template <>
api::ShieldPod Decode(Value object);
template <>
api::OwnDeployment Decode(Value object);
template <>
api::NodeClaim Decode(Value object);

// What a shield pod runs.
struct ShieldImage {
  const api::OwnDeployment* berth = nullptr;  // Its owner, if there is one.
  std::string chosen;                 // A pause image for every node, if an admin named one.
  api::ShieldPod::Platform platform;  // Of its node.
};

// Fails if there is no image for it.
Result<std::string> EncodeShieldPod(const api::ShieldPod& shield_pod,
                                    const api::ShieldPod::Wants& wants, const ShieldImage& image);

// The same text for the same wants, to name a pod by.
std::string Fingerprint(const api::ShieldPod::Wants& wants);

// The merge patch that gives a shield Karpenter's annotation, or takes it off.
std::string EncodeDisruptionPatch(const api::ObjectMeta& shield, bool blocks);

// The strategic merge patch of the status that makes a marker or a pending shield stand.
std::string EncodeStandPatch(const api::ShieldPod& shield_pod, const std::string& why_pending,
                             Time now);

}  // namespace berth::codec
